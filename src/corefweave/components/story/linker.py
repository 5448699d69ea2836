"""From a block's mentions to its links: the entities first, so that events can be told by them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from corefweave.components.agglomeration import components
from corefweave.components.linking.scorer import part
from corefweave.components.links import ReasonedLink
from corefweave.components.story.clustering import cluster
from corefweave.components.story.copies import without_copies
from corefweave.components.story.facts import EntityFacts, EventFacts, Facts
from corefweave.components.story.features import index_features
from corefweave.components.story.index import EventIndex
from corefweave.components.story.items import Item, Story
from corefweave.components.story.scorer import FirstRound, Scores, StoryScorer
from corefweave.documents import KINDS, Kind
from corefweave.nn.processes import in_processes
from corefweave.storage.arrays import read_arrays

Thresholds = Mapping[Kind, float]


class OpenBlock(NamedTuple):
    """A block between its events' two rounds, where the resolver may change their scores."""

    story: Story
    mentions: Sequence[int]
    links: list[ReasonedLink]  # of its entities, and of the events in copied sentences
    first: FirstRound


class BlockLinker(NamedTuple):
    scorers: Mapping[Kind, StoryScorer]
    thresholds: Thresholds

    def open(self, story: Story, mentions: Sequence[int], fold: int | None = None) -> OpenBlock:
        """With a `fold`, only the network that left that fold out scores the events."""
        links = link_entities(story, mentions, self.scorers["entity"], self.thresholds["entity"])
        items, copied = without_copies(story, story.events(mentions))
        first = self.scorers["event"].first_round(story, items, fold)
        return OpenBlock(story, mentions, links + copied, first)

    def close(self, block: OpenBlock, changes: np.ndarray | float = 0.0) -> list[ReasonedLink]:
        """All its links. The `changes` are added to the first round's logits."""
        first = block.first._replace(logits=block.first.logits + changes)
        scores = self.scorers["event"].second_round(first)
        return block.links + link_items(block.story, first.items, scores, self.thresholds["event"])


def load_scorers(path: Path) -> dict[Kind, StoryScorer]:
    weights = read_arrays(path)
    return {kind: StoryScorer(part(weights, kind)) for kind in KINDS}


def link_entities(
    story: Story, mentions: Sequence[int], scorer: StoryScorer, threshold: float
) -> list[ReasonedLink]:
    """It also merges their chains in the `story`."""
    if "entity" not in kinds_to_link(story, mentions):
        return []
    items, copied = without_copies(story, story.entities(mentions))
    links = copied + link_items(story, items, scorer(story, items), threshold)
    merge_chains(story, mentions, links)
    return links


def link_across_stories(
    story: Story,
    groups: Sequence[int],
    scorer: StoryScorer,
    threshold: float,
    is_new: Sequence[bool] = (),
) -> list[ReasonedLink]:
    index, links = EventIndex(story, groups, is_new), list[ReasonedLink]()

    def link(block: list[int]) -> list[ReasonedLink]:
        items = story.events(block)
        features = index_features(items, scorer.scales, index.candidates(block))
        scores = scorer.second_round(scorer.from_features(items, features))
        return link_items(story, items, scores, threshold)

    for by_title in (False, True, *[False] * index.has_long_runs):
        blocks = list(index.blocks(by_title))
        linked = in_processes(link, blocks, "Linking across stories", 10 * sum(map(len, blocks)))
        found = with_one_name_each([link for some in linked for link in some], story.chains)
        merge_chains(story, range(len(story.chains)), found)
        links += found
    return links


def with_one_name_each(links: Sequence[ReasonedLink], chains: Sequence[int]) -> list[ReasonedLink]:
    """A chain may be linked in two blocks, and must not join two named ones. The best link wins."""
    merged, kept = DisjointSet(chains[end] for link in links for end in link[:2]), []
    named = {chain for chain in merged if chain < 0}
    for link in sorted(links, key=lambda link: -link.score):
        roots = {merged[chains[end]] for end in link[:2]}
        if len(roots & named) < 2:
            merged.merge(chains[link.first], chains[link.second])
            if roots & named:
                named |= roots
            kept.append(link)
    return kept


def kinds_to_link(story: Story, mentions: Sequence[int]) -> Sequence[Kind]:
    """In their order. The ranker has linked one document's entities already."""
    documents = {story.collection.mentions[number].document for number in mentions}
    return ("event",) if len(documents) == 1 else ("entity", "event")


def link_items(
    story: Story, items: Sequence[Item], scores: Scores, threshold: float
) -> list[ReasonedLink]:
    """Two entities of one document, which the ranker kept apart, meet only through another."""
    if not len(scores.ends):
        return []
    if isinstance(items[0].facts, EntityFacts):
        are_beside = np.equal(*np.array([item.document for item in items])[scores.ends.T])
        capped = scores.scores.clip(max=0.99 * threshold)
        scores = scores._replace(scores=np.where(are_beside, capped, scores.scores))
    chains, named = zip(*((story.chains[item.mention], item.named) for item in items), strict=True)
    links = [(items[a], items[b], mean) for a, b, mean in cluster(chains, named, scores, threshold)]
    return [
        ReasonedLink(one.mention, other.mention, mean, _reason(one.facts, other.facts))
        for one, other, mean in links
    ]


def merge_chains(story: Story, mentions: Sequence[int], links: Sequence[ReasonedLink]) -> None:
    """Among these mentions only, so that no other block sees it. A named chain keeps its number."""
    linked = {story.chains[end] for link in links for end in link[:2]}
    mentions = [number for number in mentions if story.chains[number] in linked]
    chains = sorted(dict.fromkeys(story.chains[n] for n in mentions), key=lambda chain: chain >= 0)
    places = {chain: place for place, chain in enumerate(chains)}
    ends = [[places[story.chains[end]] for end in link[:2]] for link in links]
    firsts: dict[int, int] = {}
    labels = components(len(chains), ends).tolist()
    merged = {chain: firsts.setdefault(n, chain) for chain, n in zip(chains, labels, strict=True)}
    for number in mentions:
        story.chains[number] = merged[story.chains[number]]


def _reason(one: Facts, other: Facts) -> str:
    if not (isinstance(one, EventFacts) and isinstance(other, EventFacts)):
        return "description"
    shared = {
        "participants": one.involved & other.involved,
        "place": one.places & other.places,
        "day": one.times and other.times,
    }
    return " ".join(["event", *(name for name, common in shared.items() if common)])
