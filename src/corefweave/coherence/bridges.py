"""The exact search for the sentences that lead most coherently from one sentence to another."""

import numpy as np

from corefweave.coherence.graph import Sentences
from corefweave.coherence.matrices import Matrix, similarity
from corefweave.coherence.orders import Order
from corefweave.text.collection import Collection

CELLS_PER_CHUNK = 4_000_000


def bridged_texts(
    collection: Collection, sentences: Sentences, matrix: Matrix, ends: np.ndarray, size: int
) -> list[Order]:
    """For each pair of sentences in `ends`, the best text from either of them to the other."""
    rows = np.searchsorted(matrix.sentences, ends)
    first_with: dict[tuple[str, ...], int] = {}
    originals = np.array(
        [
            first_with.setdefault(collection.sentences[s].words, row)
            for row, s in enumerate(matrix.sentences)
        ]
    )
    likeness = similarity(sentences, matrix.sentences)
    chunk = max(1, CELLS_PER_CHUNK // len(originals) ** (1 if size < 2 else 2))
    texts = []
    for start in range(0, len(rows), chunk):
        own = rows[start : start + chunk]
        paths = best_paths(matrix.coherence, own, candidate_pools(likeness, originals, own), size)
        texts += [tuple(matrix.sentences[row] for row in path) for path in paths]
    return texts


def candidate_pools(likeness: np.ndarray, originals: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """[pairs, sentences]: the half of the other distinct sentences that is most like the ends."""
    usable = (originals == np.arange(len(originals))) & (
        originals != originals[ends][..., None]
    ).all(1)
    order = np.argsort(np.where(usable, -likeness[ends].sum(1), np.inf), axis=1, kind="stable")
    return order.argsort(1) < usable.sum(1, keepdims=True) / 2


def best_paths(
    coherence: np.ndarray, ends: np.ndarray, pools: np.ndarray, size: int
) -> list[Order]:
    """The paths of greatest summed coherence, in either direction, through `size` distinct
    sentences of each pair's pool, or through as many as the pool has."""
    paths: dict[int, Order] = {}
    sizes = np.minimum(pools.sum(1), size)
    for possible in np.unique(sizes):
        pairs = np.flatnonzero(sizes == possible)
        barred = np.where(pools[pairs], 0, -np.inf).astype(coherence.dtype)
        (onward, there), (backward, back) = (
            _best_one_way(coherence, start, stop, barred, possible)
            for start, stop in (ends[pairs].T, ends[pairs].T[::-1])
        )
        best = np.where((onward >= backward)[:, None], there, back)
        paths |= zip(pairs.tolist(), map(tuple, best.tolist()), strict=True)
    return [paths[pair] for pair in range(len(ends))]


def _best_one_way(
    coherence: np.ndarray, start: np.ndarray, stop: np.ndarray, barred: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """The best totals [pairs] and paths [pairs, size + 2]. `barred` is -inf outside the pool."""
    if size == 0:
        return coherence[start, stop], np.column_stack([start, stop])
    leave, arrive = coherence[start] + barred, coherence.T[stop] + barred  # [pairs, sentences]
    step = np.where(np.eye(len(coherence), dtype=bool), -np.inf, coherence)
    if size == 3:
        totals, inner = _best_three(leave[:, None] + step.T, arrive[:, None] + step, barred)
    else:
        table = leave + arrive if size == 1 else leave[:, :, None] + step + arrive[:, None]
        flat = table.reshape(len(start), -1)
        totals, inner = flat.max(1), list(np.unravel_index(flat.argmax(1), table.shape[1:]))
    return totals, np.column_stack([start, *inner, stop])


def _best_three(
    into: np.ndarray, out_of: np.ndarray, barred: np.ndarray
) -> tuple[np.ndarray, list[np.ndarray]]:
    """`into` and `out_of` are [pairs, middle sentence, its neighbour].

    The two neighbours must differ, so each is the best or the second best on its side.
    """
    before, after = (np.argpartition(-side, 1, axis=2)[..., :2] for side in (into, out_of))
    table = (
        np.take_along_axis(into, before, 2)[..., None]
        + np.take_along_axis(out_of, after, 2)[:, :, None]
    )
    table = np.where(
        before[..., None] == after[:, :, None], -np.inf, table + barred[..., None, None]
    )
    flat, pairs = table.reshape(len(table), -1), np.arange(len(table))
    middle, left, right = np.unravel_index(flat.argmax(1), table.shape[1:])
    return flat.max(1), [before[pairs, middle, left], middle, after[pairs, middle, right]]
