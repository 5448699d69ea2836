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


class Scores(NamedTuple):
    ends: np.ndarray  # [pairs, 2]
    scores: np.ndarray


class StoryScorer:
    def __init__(self, weights: Weights) -> None:
        self.scales, self.rounds = part(weights, "scales"), open_rounds(weights)

    def __call__(self, story: Story, items: Sequence[Item], rounds: int = 2) -> Scores:
        if len(items) < 2:
            return Scores(np.zeros((0, 2), int), np.zeros(0))
        return self.apply(items, story_features(story, items, self.scales), rounds)

    def apply(self, items: Sequence[Item], features: Features, rounds: int = 2) -> Scores:
        logits = self.rounds.first.logits(features)
        if self.rounds.first.pairs is None:
            logits[np.any([features.pairs.get(name, logits * 0) for name in UNREAD], 0)] = -np.inf
        ends, logits = features.ends[logits > LEAST_LOGIT], logits[logits > LEAST_LOGIT]
        if rounds == 2 and len(ends):
            around = second_columns(places_of(items), ends, logits)
            logits = self.rounds.second.logits(features._replace(ends=ends, pairs=around))
        return Scores(ends, expit(logits))


def places_of(items: Sequence[Item]) -> Places:
    return Places(*np.array([(item.sentence, item.document) for item in items]).T)
