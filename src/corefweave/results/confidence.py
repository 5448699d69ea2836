"""How far a chain can be trusted."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet

from corefweave.components.groups import grouped_numbers


def mean_scores(links: pd.DataFrame, names: Sequence[str]) -> dict[str, float]:
    """The confidences of a model that does not describe its mentions."""
    return links.score.groupby([names[mention] for mention in links["first"]]).mean().to_dict()


def chain_confidences(links: pd.DataFrame, names: Sequence[str]) -> dict[str, float]:
    """For each chain of two or more: the chance that two of its mentions corefer, which is taken to
    be that of the weakest link between them. So one weak link between two halves costs much."""
    ranked = links.sort_values("score", ascending=False, kind="stable")
    first, second, scores = (ranked[name].to_numpy() for name in ("first", "second", "score"))
    confidences = {}
    for rows in grouped_numbers(np.arange(len(first)), np.array(names, object)[first]):
        ends = first[rows].tolist(), second[rows].tolist()
        parts, total, count = DisjointSet([*ends[0], *ends[1]]), 0.0, 0
        for one, other, score in zip(*ends, scores[rows].tolist(), strict=True):
            pairs = parts.subset_size(one) * parts.subset_size(other)
            if parts.merge(one, other):
                total, count = total + pairs * score, count + pairs
        if count:
            confidences[names[ends[0][0]]] = total / count
    return confidences
