"""Blocks of labelled items for the story linker, in the sizes and mixtures that users have."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from corefweave.components.story.items import Item, Story
from corefweave.components.subtopics.grouping import cluster_documents, make_blocks, number_in_order
from corefweave.config import SubtopicSettings
from corefweave.documents import Document, Kind
from corefweave.text.collection import Collection
from corefweave.text.dates import document_dates

LEAST_DAYS_APART = 21  # for two unlabelled articles to be taken to share no nameless thing


class LabelledItems(NamedTuple):
    collection: Collection
    items: Sequence[Item]
    linked: np.ndarray  # [items, items]: 1, 0, or -1 where that is not known
    fold: int  # any number; the blocks of one story must share it


def in_long_stories(documents: Sequence[Document], settings: SubtopicSettings) -> list[Document]:
    """Those that are weeks from another on their story: without labels, only they teach."""
    collection, dates = Collection(documents), document_dates(documents)
    stories = cluster_documents(collection, settings.distance, settings.days)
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


def training_blocks(
    story: Story, subtopics: Sequence[int], most: int, seed: int
) -> Iterator[tuple[list[int], int]]:
    """The mentions of each, and its fold: every story, then the same in handfuls of articles."""
    rng, documents = np.random.default_rng(seed), story.collection.documents
    # Two stories of one topic read alike, so they share a fold, and are mixed in the handfuls.
    topics = number_in_order(
        [getattr(d, "topic", subtopic) for d, subtopic in zip(documents, subtopics, strict=True)]
    )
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


def label_items(
    story: Story,
    gold: Sequence[str | None],
    mentions: Sequence[int],
    items: Sequence[Item],
    kind: Kind,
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
    known = np.array([len(chains) == 1 for chains in labels])
    linked = np.where(known[:, None] & known, numbers[:, None] == numbers, -1).astype(np.int8)

    days = np.array(
        [day.toordinal() if (day := story.dates[item.document]) else np.nan for item in items]
    )
    far = (abs(days[:, None] - days) >= LEAST_DAYS_APART) & (not any(gold))
    if kind == "entity":  # two with names are the names' business
        named = np.array([bool(item.facts.named) for item in items])
        far &= ~(named[:, None] & named)
    linked[far] = 0
    return LabelledItems(story.collection, items, linked, fold)
