"""From the pair scores inside blocks to chains."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import expit

from corefweave.components.agglomeration import average_link, components
from corefweave.config import Linkage


def link(pairs: pd.DataFrame, count: int, method: Linkage, threshold: float) -> np.ndarray:
    """A chain number for each of `count` mentions."""
    return components(count, _ends(inner_pairs(pairs, method, threshold)))


def inner_pairs(pairs: pd.DataFrame, method: Linkage, threshold: float) -> pd.DataFrame:
    """The pairs that hold the chains together, each with its `score` between 0 and 1."""
    pairs = pairs.assign(score=expit(pairs.logit.to_numpy()))
    if method == "best_first":  # each mention joins its best earlier one, in order by content
        ranked = pairs.sort_values(["score", "first"], ascending=[False, True])
        return ranked[ranked.score > threshold].drop_duplicates("second")
    inside = np.zeros(len(pairs), bool)
    for rows in pairs.groupby("block").indices.values():
        mentions, ends = np.unique(_ends(pairs.iloc[rows]), return_inverse=True)
        scores = np.zeros((len(mentions), len(mentions)))
        scores[ends[:, 0], ends[:, 1]] = pairs.score.to_numpy()[rows]
        merges = [(one[0], other[0]) for one, other, _ in average_link(scores, threshold)]
        labels = components(len(mentions), merges)
        inside[rows] = labels[ends[:, 0]] == labels[ends[:, 1]]
    return pairs[inside]


def backbone(pairs: pd.DataFrame, merit: np.ndarray) -> pd.DataFrame:
    """The fewest pairs that give the same chains, with the greatest `merit`."""
    if pairs.empty:
        return pairs
    mentions, ends = np.unique(_ends(pairs), return_inverse=True)
    order = np.argsort(-merit, kind="stable")
    ranks = np.arange(1, len(pairs) + 1)  # which name the rows, as well as weigh them
    graph = sparse.csr_matrix((ranks, ends[order].T), shape=(len(mentions), len(mentions)))
    return pairs.iloc[np.sort(order[minimum_spanning_tree(graph).data.astype(int) - 1])]


def _ends(pairs: pd.DataFrame) -> np.ndarray:
    return pairs[["first", "second"]].to_numpy()
