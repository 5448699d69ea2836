"""Searches for the sentences that lead from one sentence to another.

Each takes `ends`, [pairs, 2], and `pools`, [pairs, sentences], and gives a path for each pair. A
path has `size` distinct sentences of its pool between its ends, or as many as the pool has.
"""

from collections.abc import Sequence

import numpy as np

from corefweave.discourse.coherence.orders import Order


def candidate_pools(
    likeness: np.ndarray,
    usable: np.ndarray,
    ends: np.ndarray,
    *,
    share: float = 0.5,
    most: float = np.inf,
) -> np.ndarray:
    """Of each pair's `usable` sentences, the share that is most like its ends."""
    order = np.argsort(np.where(usable, -likeness[ends].sum(1), np.inf), axis=1, kind="stable")
    return order.argsort(1) < np.minimum(share * usable.sum(1, keepdims=True), most)


def random_paths(
    keys: Sequence[int], ends: np.ndarray, pools: np.ndarray, size: int
) -> list[Order]:
    """A pair's draw is seeded by its sentences' `keys`, so no other pair can change it."""
    paths = []
    for (start, stop), pool in zip(ends.tolist(), pools, strict=True):
        drawn = np.random.default_rng([keys[start], keys[stop]]).permutation(np.flatnonzero(pool))
        paths.append((start, *drawn[:size].tolist(), stop))
    return paths


def median_paths(
    coherence: np.ndarray, ends: np.ndarray, pools: np.ndarray, size: int
) -> list[Order]:
    """Of all paths in either direction, those of median summed coherence. `size` is 2 at most."""
    paths = []
    for (start, stop), pool in zip(ends.tolist(), map(np.flatnonzero, pools), strict=True):
        inner = [axis.ravel() for axis in np.meshgrid(*[pool] * min(size, len(pool)))]
        onward = np.column_stack(np.broadcast_arrays(start, *inner, stop))
        onward = onward[(onward[:, 1:] != onward[:, :-1]).all(1)]
        every = np.concatenate([onward, onward[:, ::-1]])
        totals = coherence[every[:, :-1], every[:, 1:]].sum(1)
        middle = len(every) // 2
        paths.append(tuple(every[np.argpartition(totals, middle)[middle]].tolist()))
    return paths


def best_paths(
    coherence: np.ndarray, ends: np.ndarray, pools: np.ndarray, size: int
) -> list[Order]:
    """The paths of greatest summed coherence, in either direction, found exactly."""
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
