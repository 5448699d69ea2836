"""Average-link clustering of any number of items, each compared only with its near neighbours."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

from corefweave.storage.paging import paged

ROUNDS = 4
NEVER = -1e9  # a similarity that no mean makes up for

Rows = Any  # a dense or sparse [items, features]
Link = tuple[int, int, float]  # two items, and how alike their clusters were when they merged


def agglomerate(
    tables: Sequence[Rows],
    similarity: Callable[[Sequence[Rows]], np.ndarray],
    threshold: float,
    most: int,
) -> list[Link]:
    """Up to `most` items, this is exact. Beyond, the first table sorts them into neighbourhoods,
    which are clustered apart; each cluster's rows are then summed, and meet new neighbours."""
    links: list[Link] = []
    items = np.arange(tables[0].shape[0])  # an original item for each row
    for seed in range(ROUNDS):
        groups = neighbourhoods(tables[0], most, seed)
        merged = [
            (group[one[0]], group[other[0]], score)
            for group in groups
            for one, other, score in average_link(similarity([t[group] for t in tables]), threshold)
        ]
        links += [(int(items[first]), int(items[second]), score) for first, second, score in merged]
        if len(groups) == 1:
            break
        labels = components(len(items), merged)
        items = items[np.unique(labels, return_index=True)[1]]
        tables = [paged_rows(membership(labels) @ table) for table in tables]
    return links


def neighbourhoods(rows: Rows, most: int, seed: int = 0) -> list[np.ndarray]:
    """Groups of at most `most` like rows, found by splitting between two means again and again."""
    rng = np.random.default_rng(seed)
    groups, waiting = [], [np.arange(rows.shape[0])]
    while waiting:
        group = waiting.pop()
        if len(group) <= most:
            groups.append(group)
            continue
        from sklearn.preprocessing import normalize  # slow to import, and seldom needed

        units = normalize(rows[group], copy=False)
        side = np.zeros(len(group), np.float32)
        side[rng.choice(len(group), 2, replace=False)] = 1, -1
        for _ in range(4):
            left, right = (units.T @ (sign * side > 0).astype(np.float32) for sign in (1, -1))
            side = units @ np.subtract(*normalize(np.stack([left, right])))
        # Never too unevenly, which bounds the depth.
        cut = np.clip((side < 0).sum(), len(group) // 4 + 1, len(group) * 3 // 4)
        waiting += [np.sort(half) for half in np.split(group[side.argsort(kind="stable")], [cut])]
    return groups


def average_link(
    similarities: np.ndarray, threshold: float
) -> Iterator[tuple[list[int], list[int], float]]:
    """The two clusters of each merge, and the mean between them. It reads the upper triangle."""
    if len(similarities) < 2:
        return
    members = [[item] for item in range(len(similarities))]
    for first, second, distance, _ in average_link_tree(similarities):
        if 1 - distance < threshold:
            return
        one, other = members[int(first)], members[int(second)]
        members.append(one + other)
        yield one, other, 1 - distance


def average_link_tree(similarities: np.ndarray) -> np.ndarray:
    return linkage(1 - squareform(similarities, checks=False).clip(max=1), "average")


def components(count: int, links: Sequence[Sequence[float]] | np.ndarray) -> np.ndarray:
    """A cluster number for each item, in order of first appearance. Links begin with two items."""
    ends = np.array(links)[:, :2].astype(int) if len(links) else np.zeros((0, 2), int)
    graph = sparse.coo_array((np.ones(len(ends)), ends.T), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def membership(labels: np.ndarray) -> sparse.csr_array:
    """[clusters, items], which sums the rows of each cluster."""
    return sparse.csr_array((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))))


def paged_rows(rows: Rows) -> Rows:
    """Sparse ones, which may have an entry for each word of a collection."""
    if not sparse.issparse(rows):
        return rows
    parts = map(np.asarray, paged([rows.data, rows.indices, rows.indptr]))
    return sparse.csr_array(tuple(parts), shape=rows.shape)


def products(rows: Rows) -> np.ndarray:
    table = rows @ rows.T
    return table.toarray() if sparse.issparse(table) else table
