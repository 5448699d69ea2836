"""How far a chain can be trusted."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd
from scipy.cluster.hierarchy import DisjointSet


def mean_scores(links: pd.DataFrame, names: Sequence[str]) -> dict[str, float]:
    """The confidences of a model that does not describe its mentions."""
    return links.score.groupby([names[mention] for mention in links["first"]]).mean().to_dict()


def chain_confidences(links: pd.DataFrame, names: Sequence[str]) -> dict[str, float]:
    """For each chain of two or more: the chance that two of its mentions corefer, which is taken to
    be that of the weakest link between them. So one weak link between two halves costs much."""
    parts = DisjointSet({*links["first"], *links["second"]})
    totals: dict[str, float] = defaultdict(float)
    counts: dict[str, int] = defaultdict(int)
    ranked = links.sort_values("score", ascending=False, kind="stable")
    for first, second, score in ranked[["first", "second", "score"]].itertuples(False, None):
        pairs = parts.subset_size(first) * parts.subset_size(second)
        if parts.merge(first, second):
            totals[names[first]] += pairs * score
            counts[names[first]] += pairs
    return {name: totals[name] / count for name, count in counts.items()}
