"""A paired bootstrap of CoNLL F1 over topics."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from corefweave.scoring.metrics import CONLL, Chains, chain_terms

RESAMPLES = 10_000
FEWEST_TOPICS = 5  # for an interval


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
    """Of two systems' means over their seeds. Each is [seeds, *topic_counts].

    Both get the same draws of topics, and each its own draws of seeds.
    """
    rng = np.random.default_rng(0)

    def draws(count: int) -> np.ndarray:
        """[1 + resamples, count]: how often each is drawn. The first row is the sample itself."""
        return np.vstack([np.ones(count), rng.multinomial(count, [1 / count] * count, RESAMPLES)])

    topics = draws(ours.shape[1])
    one, other = (
        np.average(conll(np.tensordot(topics, system, (1, 1))), 1, draws(len(system)))
        for system in (ours, theirs)
    )
    observed, *resampled = (one - other).tolist()
    if ours.shape[1] < FEWEST_TOPICS:
        return Difference(observed, np.nan, np.nan)
    return Difference(observed, *np.percentile(resampled, [2.5, 97.5]).tolist())
