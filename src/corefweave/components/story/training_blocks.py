"""Blocks of labelled items for the story linker, in the sizes and mixtures that users have."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from corefweave.components.linking.features import Features
from corefweave.components.state import State
from corefweave.components.story.alterations import ALTERED, altered
from corefweave.components.story.facts import EntityFacts
from corefweave.components.story.items import Item, Story
from corefweave.components.story.linker import BlockLinker, OpenBlock
from corefweave.components.subtopics.grouping import cluster_documents, make_blocks, number_in_order
from corefweave.config import SubtopicSettings
from corefweave.documents import Document
from corefweave.storage.progress import progress
from corefweave.text.collection import Collection
from corefweave.text.dates import document_dates

ALTERED_SHARE = 0.3  # of the labelled items in an altered block
UNKNOWN, MADE_UP = -1, -2  # in place of a gold chain
LEAST_DAYS_APART = 21  # for two unlabelled articles to be taken to share no nameless thing


class LabelledItems(NamedTuple):
    story: Story
    items: Sequence[Item]
    chains: np.ndarray  # each one's gold chain
    fold: int  # any number; the blocks of one story must share it
    candidates: np.ndarray | None = None  # [items, items], in a block of the index

    @property
    def has_links(self) -> bool:
        return np.bincount(self.chains[self.chains >= 0], minlength=1).max() > 1

    def with_alterations(self, rng: np.random.Generator) -> "LabelledItems":
        items, chains = list(self.items), self.chains.copy()
        for number in np.flatnonzero((chains >= 0) & (rng.random(len(items)) < ALTERED_SHARE)):
            if item := altered(items[number], rng):
                items[number], chains[number] = item, MADE_UP
        return self._replace(items=items, chains=chains)

    def labels(self, features: Features) -> np.ndarray:
        """For each pair: 1, 0, or -1 where that is not known."""
        one, other = self.chains[features.ends.T]
        differ = np.any([features.pairs.get(f"{fact} differ", one * 0) for fact in ALTERED], axis=0)
        are_two = np.where(np.minimum(one, other) == MADE_UP, differ, self._are_far(features.ends))
        unlabelled = np.where(are_two, 0, -1)
        return np.where((one >= 0) & (other >= 0), one == other, unlabelled).astype(np.int8)

    def _are_far(self, ends: np.ndarray) -> np.ndarray:
        """Entities of unlabelled articles that are weeks apart. Two names are left to NameLinker.

        Events get no such guesses: as the only labels of an article's later sentences, they would
        teach that nothing there links."""
        days = self.story.days[[item.document for item in self.items]]
        are_named = np.array([bool(item.named) for item in self.items])[ends].all(1)
        is_guessed = isinstance(self.items[0].facts, EntityFacts) and (self.chains < 0).all()
        return is_guessed & ~are_named & (abs(np.subtract(*days[ends.T])) >= LEAST_DAYS_APART)


def in_long_stories(documents: Sequence[Document], settings: SubtopicSettings) -> list[Document]:
    """Those that are weeks from another on their story: without labels, only they teach."""
    collection, dates = Collection(documents), document_dates(documents)
    stories = cluster_documents(collection, settings)
    dated = [
        (d, story) for d, story in zip(collection.documents, stories, strict=True) if d.id in dates
    ]
    days = defaultdict(list)
    for document, story in dated:
        days[story].append(dates[document.id])
    return [
        document
        for document, story in dated
        if any(abs(dates[document.id] - day).days >= LEAST_DAYS_APART for day in days[story])
    ]


def topics_of(documents: Sequence[Document], subtopics: Sequence[int]) -> list[int]:
    """A number for each. Two stories of one topic read alike, so they must share a fold. Topics
    are numbered by name, so that two corpora over the same articles agree."""
    names = [str(getattr(d, "topic", n)) for d, n in zip(documents, subtopics, strict=True)]
    return np.unique(names, return_inverse=True)[1].tolist()


def training_blocks(
    story: Story, subtopics: Sequence[int], most: int, seed: int
) -> Iterator[tuple[list[int], int]]:
    """The mentions of each, and its fold: every story, then the same in handfuls of articles."""
    rng, documents = np.random.default_rng(seed), story.collection.documents
    topics = topics_of(documents, subtopics)  # the handfuls mix the stories of each
    handfuls: list[Hashable] = [None] * len(documents)
    for topic in set(topics):
        members = rng.permutation(np.flatnonzero(np.array(topics) == topic))
        cuts = np.cumsum(rng.integers(1, 7, len(members)))
        for number, part in enumerate(np.split(members, cuts[cuts < len(members)])):
            for document in part:
                handfuls[document] = topic, number
    for groups in (subtopics, number_in_order(handfuls)):
        for block in make_blocks(story.collection, groups, most):
            yield block.mentions, topics[story.collection.mentions[block.mentions[0]].document]


def open_blocks(
    state: State, linker: BlockLinker, most: int, is_train: bool
) -> Iterator[OpenBlock]:
    """Of up to `most` mentions. One that the linker trained on gets the fold that left it out."""
    story, folds = Story(state), len(linker.scorers["event"].rounds.first.folds)
    blocks = make_blocks(state.collection, state.document_attributes["group"], most)
    topics = topics_of(state.collection.documents, state.document_attributes["subtopic"])
    for *_, mentions in progress(blocks, "Scoring events"):
        topic = topics[state.collection.mentions[mentions[0]].document]
        yield linker.open(story, mentions, topic % folds if is_train else None)


def label_items(
    story: Story,
    gold: Sequence[str | None],
    mentions: Sequence[int],
    items: Sequence[Item],
    fold: int,
) -> LabelledItems:
    """An entity has the gold chain of its mentions, if they agree."""
    found = defaultdict(set)
    for number in mentions:
        if gold[number] is not None:
            found[story.collection.mentions[number].document, story.chains[number]].add(
                gold[number]
            )
    labels = [found[item.document, story.chains[item.mention]] for item in items]
    numbers = np.array(number_in_order([frozenset(chains) for chains in labels]))
    known = np.array([len(chains) == 1 for chains in labels], bool)
    return LabelledItems(story, items, np.where(known, numbers, UNKNOWN), fold)
