"""How far each of `count` chains can be trusted. A lone mention has NaN."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet

from corefweave.components.groups import grouped_numbers
from corefweave.storage.paging import paged_array


def mean_scores(links: pd.DataFrame, chain_of: np.ndarray, count: int) -> np.ndarray:
    """The confidences of a model that does not describe its mentions."""
    means = links.score.groupby(chain_of[links["first"].to_numpy()]).mean()
    return paged_array(means.reindex(range(count)).to_numpy(float))


def chain_confidences(links: pd.DataFrame, chain_of: np.ndarray, count: int) -> np.ndarray:
    """The chance that two of a chain's mentions corefer, which is taken to be that of the weakest
    link between them. So one weak link between two halves costs much."""
    first, second, scores = (links[name].to_numpy() for name in ("first", "second", "score"))
    ranked, confidences = np.argsort(-scores, kind="stable"), np.full(count, np.nan)
    for rows in grouped_numbers(ranked, chain_of[first[ranked]]):
        ends = first[rows].tolist(), second[rows].tolist()
        parts, total, linked = DisjointSet([*ends[0], *ends[1]]), 0.0, 0
        for one, other, score in zip(*ends, scores[rows].tolist(), strict=True):
            pairs = parts.subset_size(one) * parts.subset_size(other)
            if parts.merge(one, other):
                total, linked = total + pairs * score, linked + pairs
        if linked:
            confidences[chain_of[ends[0][0]]] = total / linked
    return paged_array(confidences)
