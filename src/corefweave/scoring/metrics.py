"""MUC, B³, CEAF-e and LEA, after the CoNLL reference scorer and Moosavi and Strube 2016."""

from collections import Counter
from collections.abc import Hashable, Mapping, Set
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

Chains = Mapping[Any, Hashable]  # the chain of each mention
_Terms = tuple[np.ndarray, np.ndarray]

CONLL = ("muc", "b3", "ceafe")


def score_chains(key: Chains, response: Chains) -> dict[str, Any]:
    """Every metric on a scale of 0-100. CoNLL is the mean F1 of the first three."""
    scores: dict[str, Any] = {
        name: with_f1(*(ratio(*side.sum(1)) for side in sides))
        for name, sides in chain_terms(key, response).items()
    }
    return {"conll": sum(scores[name]["f1"] for name in CONLL) / len(CONLL), **scores}


def chain_terms(key: Chains, response: Chains) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """For each metric, the recall terms of the key's chains and the precision terms of the
    response's. Both are [2, chains], numerators over denominators, in order of first mention."""
    key_numbers, key_sizes = _number(key)
    response_numbers, response_sizes = _number(response)
    shared = [mention for mention in key if mention in response]
    rows = [key_numbers[key[mention]] for mention in shared]
    columns = [response_numbers[response[mention]] for mention in shared]
    overlap = sparse.coo_array(
        (np.ones(len(shared)), (rows, columns)), shape=(len(key_sizes), len(response_sizes))
    )
    overlap.sum_duplicates()
    return {
        name: (
            np.stack(recall(overlap, key_sizes, response_sizes)),
            np.stack(recall(overlap.T, response_sizes, key_sizes)),
        )
        for name, recall in (("muc", _muc), ("b3", _b3), ("ceafe", _ceafe), ("lea", _lea))
    }


def score_mentions(key: Set[Hashable], response: Set[Hashable]) -> dict[str, float]:
    found = len(key & response)
    return with_f1(ratio(found, len(key)), ratio(found, len(response)))


def with_f1(recall: float, precision: float) -> dict[str, float]:
    f1 = ratio(2 * recall * precision, recall + precision)
    return {"recall": 100 * recall, "precision": 100 * precision, "f1": 100 * f1}


def ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0


def without_singletons(chains: Chains) -> Chains:
    sizes = Counter(chains.values())
    return {mention: chain for mention, chain in chains.items() if sizes[chain] > 1}


def _number(chains: Chains) -> tuple[dict[Hashable, int], np.ndarray]:
    sizes = Counter(chains.values())
    return {chain: number for number, chain in enumerate(sizes)}, np.array(list(sizes.values()))


def _row_sums(overlap: sparse.coo_array, values: np.ndarray) -> np.ndarray:
    return np.bincount(overlap.row, values, overlap.shape[0])


# Each gives the recall of the rows' chains; precision is the same with the two sides swapped.


def _muc(overlap: sparse.coo_array, sizes: np.ndarray, other_sizes: np.ndarray) -> _Terms:
    return _row_sums(overlap, overlap.data - 1), sizes - 1


def _b3(overlap: sparse.coo_array, sizes: np.ndarray, other_sizes: np.ndarray) -> _Terms:
    return _row_sums(overlap, overlap.data**2 / sizes[overlap.row]), sizes


def _ceafe(overlap: sparse.coo_array, sizes: np.ndarray, other_sizes: np.ndarray) -> _Terms:
    if not overlap.nnz:
        return np.zeros(len(sizes)), np.ones(len(sizes))
    similarity = 2 * overlap.data / (sizes[overlap.row] + other_sizes[overlap.col])
    # The solver needs a full matching and no zero weight: add 1, and a dummy partner per chain.
    edges = sparse.coo_array((similarity + 1, overlap.coords), shape=overlap.shape)
    weights = sparse.hstack([edges, sparse.eye_array(len(sizes))], format="csr")
    matched = weights[min_weight_full_bipartite_matching(weights, maximize=True)]
    return matched - 1, np.ones(len(sizes))


def _lea(overlap: sparse.coo_array, sizes: np.ndarray, other_sizes: np.ndarray) -> _Terms:
    size, common = sizes[overlap.row], overlap.data
    found = np.where(
        size > 1,
        common * (common - 1) / np.maximum(size * (size - 1), 1),
        other_sizes[overlap.col] == 1,  # a singleton's one link is to itself
    )
    return _row_sums(overlap, size * found), sizes
