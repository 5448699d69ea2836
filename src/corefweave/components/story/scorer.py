"""Scoring the pairs of a block's entities, or of its events."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from corefweave.components.linking.features import Features
from corefweave.components.linking.scorer import Weights, part
from corefweave.components.linking.second_round import Places, second_columns
from corefweave.components.linking.stored import open_rounds
from corefweave.components.story.features import story_features
from corefweave.components.story.items import Item, Story

LEAST_LOGIT = -4.6  # a first score of 0.01; a pair below it is dropped
# A scorer that does not name its columns was trained to have such pairs refused for it.
UNREAD = [
    f"{fact} differ" for fact in "genders sorts actors targets speakers title moods times".split()
]
NO_PAIRS = Features(np.zeros((0, 2), int), {}, {}, np.zeros((0, 0)))


class Scores(NamedTuple):
    ends: np.ndarray  # [pairs, 2]
    scores: np.ndarray


class FirstRound(NamedTuple):
    """The pairs that it has kept. Their `features` lack the columns of pairs."""

    items: Sequence[Item]
    features: Features
    logits: np.ndarray

    @property
    def scores(self) -> Scores:
        return Scores(self.features.ends, expit(self.logits))


class StoryScorer:
    def __init__(self, weights: Weights) -> None:
        self.scales, self.rounds = part(weights, "scales"), open_rounds(weights)

    def __call__(self, story: Story, items: Sequence[Item]) -> Scores:
        return self.second_round(self.first_round(story, items))

    def first_round(
        self, story: Story, items: Sequence[Item], fold: int | None = None
    ) -> FirstRound:
        if len(items) < 2:
            return FirstRound(items, NO_PAIRS, np.zeros(0))
        return self.from_features(items, story_features(story, items, self.scales), fold)

    def from_features(
        self, items: Sequence[Item], features: Features, fold: int | None = None
    ) -> FirstRound:
        logits = self.rounds.first.logits(features, fold)
        if self.rounds.first.pairs is None:
            logits[np.any([features.pairs.get(name, logits * 0) for name in UNREAD], 0)] = -np.inf
        kept = logits > LEAST_LOGIT
        return FirstRound(
            items, features._replace(ends=features.ends[kept], pairs={}), logits[kept]
        )

    def second_round(self, first: FirstRound) -> Scores:
        items, features, logits = first
        if not len(logits):
            return first.scores
        around = second_columns(places_of(items), features.ends, logits)
        logits = self.rounds.second.logits(features._replace(pairs=around))
        return Scores(features.ends, expit(logits))


def places_of(items: Sequence[Item]) -> Places:
    return Places(*np.array([(item.sentence, item.document) for item in items]).T)
