"""From a block's mentions to its links: the entities first, so that events can be told by them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from corefweave.components.agglomeration import components
from corefweave.components.names.people import NameLink
from corefweave.components.story.clustering import cluster
from corefweave.components.story.copies import without_copies
from corefweave.components.story.items import Item, Story
from corefweave.components.story.scorer import Scores, StoryScorer, part
from corefweave.documents import KINDS, Kind
from corefweave.storage.arrays import read_arrays

Thresholds = Mapping[Kind, float]


def load_scorers(path: Path) -> dict[Kind, StoryScorer]:
    weights = read_arrays(path)
    return {kind: StoryScorer(part(weights, kind)) for kind in KINDS}


def link_block(
    story: Story,
    mentions: Sequence[int],
    scorers: Mapping[Kind, StoryScorer],
    thresholds: Thresholds,
) -> list[NameLink]:
    links: list[NameLink] = []
    for kind in ("entity", "event"):
        items, copied = without_copies(story, story.items(mentions, kind))
        scores = scorers[kind](story.collection, items)
        links += copied + link_items(story, items, scores, thresholds[kind])
        if kind == "entity":
            merge_chains(story, mentions, links)
    return links


def link_items(
    story: Story, items: Sequence[Item], scores: Scores, threshold: float
) -> list[NameLink]:
    """Two entities of one document, which the ranker kept apart, meet only through another."""
    if not len(scores.ends):
        return []
    is_event = story.collection.mentions[items[0].mention].kind == "event"
    documents = np.array([item.document for item in items])[scores.ends]
    may_link = ((documents[:, 0] != documents[:, 1]) | is_event).tolist()
    starts = story.chains[[item.mention for item in items]].tolist()
    return [
        NameLink(
            items[first].mention,
            items[second].mention,
            score,
            _reason(items[first], items[second], is_event),
        )
        for first, second, score in cluster(
            [item.facts for item in items], starts, scores, may_link, threshold
        )
    ]


def merge_chains(story: Story, mentions: Sequence[int], links: Sequence[NameLink]) -> None:
    """Among these mentions only, so that no other block sees it. A named chain keeps its number."""
    numbers, places = np.unique(story.chains[list(mentions)], return_inverse=True)
    ends = np.searchsorted(numbers, story.chains[[end for link in links for end in link[:2]]])
    labels = components(len(numbers), ends.reshape(-1, 2))
    story.chains[list(mentions)] = numbers[np.unique(labels, return_index=True)[1]][labels][places]


def _reason(one: Item, other: Item, is_event: bool) -> str:
    if not is_event:
        return "description"
    shared = {
        "participants": one.facts.involved & other.facts.involved,
        "place": one.facts.places & other.facts.places,
        "day": one.facts.times and other.facts.times,
    }
    return " ".join(["event", *(name for name, common in shared.items() if common)])
