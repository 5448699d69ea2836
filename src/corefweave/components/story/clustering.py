"""Average link over items that are in chains already, and may have names of their own."""

from collections.abc import Iterator, Sequence

import numpy as np

from corefweave.components.agglomeration import NEVER, Link, average_link, membership, products
from corefweave.components.story.scorer import Scores
from corefweave.text.tfidf import tfidf


def cluster(
    chains: Sequence[int], named: Sequence[frozenset[int]], scores: Scores, threshold: float
) -> Iterator[Link]:
    """For each merge, its two most alike items. Chains with different names never merge."""
    _, starts = np.unique(chains, return_inverse=True)
    live = np.flatnonzero(np.isin(starts, starts[scores.ends[scores.scores >= threshold]]))
    table = np.zeros((len(starts), len(starts)), np.float32)
    table[*scores.ends.T] = scores.scores
    table = table[np.ix_(live, live)]
    table += table.T
    names = (membership(starts) @ tfidf(map(str, some) for some in named))[starts[live]]
    has_name = np.flatnonzero(names.sum(1))
    table[np.ix_(has_name, has_name)] += NEVER * (products(names[has_name]) == 0)
    table[np.equal.outer(starts[live], starts[live])] = 1
    for one, other, mean in average_link(table, threshold):
        best = np.unravel_index(table[np.ix_(one, other)].argmax(), (len(one), len(other)))
        first, second = sorted(live[[one[best[0]], other[best[1]]]].tolist())
        if starts[first] != starts[second]:
            yield first, second, float(mean)
