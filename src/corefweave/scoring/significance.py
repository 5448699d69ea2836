"""A paired bootstrap of CoNLL F1 over topics."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from corefweave.scoring.metrics import CONLL, Chains, chain_terms

RESAMPLES = 10_000


class Difference(NamedTuple):
    mean: float
    low: float  # of the 95% interval
    high: float


def topic_counts(key: Chains, response: Chains, topic_of: Mapping[Any, int]) -> np.ndarray:
    """[topics, metrics, recall or precision, numerator or denominator].

    A chain counts for the topic of its first mention, so the topics sum to the whole split's score,
    and a chain that crosses topics is judged whole.
    """
    terms = chain_terms(key, response)
    counts = np.zeros((max(topic_of.values()) + 1, len(CONLL), 2, 2))
    for side, chains in enumerate((key, response)):
        topics: dict[Any, int] = {}
        for mention, chain in chains.items():
            topics.setdefault(chain, topic_of[mention])
        for metric, name in enumerate(CONLL):
            np.add.at(counts[:, metric, side], list(topics.values()), terms[name][side].T)
    return counts


def conll(totals: np.ndarray) -> np.ndarray:
    """From [..., metrics, 2, 2]."""
    recall, precision = np.moveaxis(totals[..., 0] / totals[..., 1].clip(min=1e-9), -1, 0)
    return 100 * (2 * recall * precision / (recall + precision).clip(min=1e-9)).mean(-1)


def paired_bootstrap(ours: np.ndarray, theirs: np.ndarray) -> Difference:
    """Of two systems' means over their seeds. Each is [seeds, *topic_counts]."""
    topics = ours.shape[1]
    draws = np.random.default_rng(0).multinomial(topics, np.full(topics, 1 / topics), RESAMPLES)
    weights = np.vstack([np.ones(topics), draws])
    one, other = (conll(np.tensordot(weights, own, (1, 1))).mean(1) for own in (ours, theirs))
    observed, *resampled = one - other
    return Difference(float(observed), *np.percentile(resampled, [2.5, 97.5]).tolist())
