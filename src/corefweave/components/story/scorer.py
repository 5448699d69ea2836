"""The story linker's networks, applied in NumPy: two rounds, each the mean of a few folds."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from corefweave.components.story.features import Features, first_features, second_features
from corefweave.components.story.items import Item
from corefweave.text.collection import Collection

LEAST_LOGIT = -4.6  # a first score of 0.01; a pair below it is dropped
PAIRS_PER_PASS = 4096  # which stay in a CPU's cache

Weights = Mapping[str, np.ndarray]


class Scores(NamedTuple):
    ends: np.ndarray  # [pairs, 2]
    scores: np.ndarray


def part(weights: Weights, prefix: str) -> dict[str, np.ndarray]:
    return {
        k.removeprefix(f"{prefix}."): v for k, v in weights.items() if k.startswith(f"{prefix}.")
    }


class StoryScorer:
    """For one kind. `training.Network` says what the weights are."""

    def __init__(self, weights: Weights) -> None:
        weights = {name: tensor.astype(np.float32) for name, tensor in weights.items()}
        self.scales = part(weights, "scales")
        self.first, self.second = (
            [part(of_round, fold) for fold in sorted({name.partition(".")[0] for name in of_round})]
            for of_round in (part(weights, "first"), part(weights, "second"))
        )

    def __call__(self, collection: Collection, items: Sequence[Item], rounds: int = 2) -> Scores:
        if len(items) < 2:
            return Scores(np.zeros((0, 2), int), np.zeros(0))
        features = first_features(collection, items, self.scales)
        logits = mean_logits(self.first, features)
        kept = logits > LEAST_LOGIT
        if rounds == 1 or not kept.any():
            return Scores(features.ends[kept], expit(logits[kept]))
        features = second_features(items, features, logits, kept)
        return Scores(features.ends, expit(mean_logits(self.second, features)))


def mean_logits(folds: Sequence[Weights], features: Features) -> np.ndarray:
    """A pair that the first network finds hopeless is not shown to the others."""
    logits = _logits(folds[0], features, np.arange(len(features.ends)))
    rows = np.flatnonzero(logits > LEAST_LOGIT - 1)
    logits[rows] = np.mean(
        [logits[rows], *(_logits(fold, features, rows) for fold in folds[1:])], 0
    )
    return logits


def _logits(weights: Weights, features: Features, rows: np.ndarray) -> np.ndarray:
    def layer(name: str, inputs: np.ndarray) -> np.ndarray:
        return inputs @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def scaled(name: str, inputs: np.ndarray) -> np.ndarray:
        return (inputs - weights[f"{name}.mean"]) / weights[f"{name}.scale"]

    sense = np.tanh(layer("sense", 6 * features.vectors))
    items = layer("item", np.hstack([scaled("item_scale", features.items), sense])).clip(min=0)
    logits = np.empty(len(rows), np.float32)
    for start in range(0, len(rows), PAIRS_PER_PASS):
        some = rows[start : start + PAIRS_PER_PASS]
        one, other = items[features.ends[some].T]
        hidden = layer(
            "pair",
            np.hstack([scaled("pair_scale", features.pairs[some]), one + other, one * other]),
        )
        hidden = layer("middle", hidden.clip(min=0)).clip(min=0)
        logits[start : start + PAIRS_PER_PASS] = layer("output", hidden)[:, 0]
    return logits
