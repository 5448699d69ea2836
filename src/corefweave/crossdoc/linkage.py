"""From pair scores to chains."""

from collections import Counter

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet, fcluster, linkage
from scipy.spatial.distance import squareform
from scipy.special import expit

from corefweave.config import Linkage


def link(pairs: pd.DataFrame, count: int, method: Linkage, threshold: float) -> list[int]:
    """A chain number for each of `count` mentions."""
    chains = DisjointSet(range(count))
    pairs = pairs.assign(score=expit(pairs.logit.to_numpy()))
    for first, second in (_best_first if method == "best_first" else _average_link)(
        pairs, threshold
    ):
        chains.merge(first, second)
    return [chains[mention] for mention in range(count)]


def _best_first(pairs: pd.DataFrame, threshold: float) -> list[tuple[int, int]]:
    """Each mention joins its best earlier one, in the collection's order by content."""
    ranked = pairs[pairs.score > threshold].sort_values(["score", "first"], ascending=[False, True])
    best = ranked.drop_duplicates("second")
    return list(zip(best["first"].tolist(), best["second"].tolist(), strict=True))


def _average_link(pairs: pd.DataFrame, threshold: float) -> list[tuple[int, int]]:
    """Cluster each block alone. Where blocks overlap, a cluster joins each earlier one that it
    holds the larger part of, counting only the mentions that the two blocks share."""
    links: list[tuple[int, int]] = []
    leader_of: dict[int, int] = {}  # the first mention of the latest cluster that held a mention
    for _, block in pairs.groupby("block"):
        clusters = _cluster_block(block, threshold)
        shares = [Counter(leader_of[m] for m in cluster if m in leader_of) for cluster in clusters]
        totals = Counter(leader for share in shares for leader in share.elements())
        for cluster, share in zip(clusters, shares, strict=True):
            earlier = [leader for leader, count in share.items() if count > totals[leader] / 2]
            # A mention that strays from most of its earlier cluster stays with that one.
            members = [m for m in cluster if m not in leader_of or leader_of[m] in earlier]
            links += [(members[0], other) for other in (*members, *earlier)]
            leader_of |= dict.fromkeys(members, members[0])
    return links


def _cluster_block(pairs: pd.DataFrame, threshold: float) -> list[list[int]]:
    mentions, rows = np.unique(pairs[["first", "second"]].to_numpy(), return_inverse=True)
    distances = np.ones((len(mentions), len(mentions)))
    distances[rows[:, 0], rows[:, 1]] = 1 - pairs.score.to_numpy()
    tree = linkage(squareform(distances, checks=False), "average")
    clusters: dict[int, list[int]] = {}
    for mention, label in zip(
        mentions.tolist(), fcluster(tree, 1 - threshold, "distance"), strict=True
    ):
        clusters.setdefault(label, []).append(mention)
    return list(clusters.values())
