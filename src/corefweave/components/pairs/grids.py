"""Small operations on [mentions, mentions] tables."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import normalize

from corefweave.text.tfidf import tfidf


class BothWays(NamedTuple):
    """An asymmetric table. A pair gets the lesser and the greater of its two cells."""

    table: Tensor


Grid = Tensor | BothWays


def gather(grids: Iterable[Grid], first: Tensor, second: Tensor, size: int) -> Tensor:
    """[pairs, features]. Only one whole table is held at a time."""
    there, back = first * size + second, second * size + first
    columns: list[Tensor] = []
    for grid in grids:
        if isinstance(grid, BothWays):
            one, other = (grid.table.flatten().index_select(0, own) for own in (there, back))
            columns += torch.minimum(one, other).float(), torch.maximum(one, other).float()
        else:
            columns.append(grid.flatten().index_select(0, there).float())
    return torch.stack(columns).T


def dense(table: sparse.sparray) -> Tensor:
    return torch.from_numpy(table.toarray()).float()


def overlap(bags: Sequence[Iterable[str]]) -> Tensor:
    """TF-IDF cosines. For bags of one term, that is whether the terms are equal."""
    vectors = tfidf(bags)
    return dense(vectors @ vectors.T)


def cosines_of(vectors: Tensor) -> Tensor:
    unit = normalize(vectors, dim=-1, eps=1e-4).numpy()
    return torch.from_numpy(unit @ unit.T)  # NumPy, unlike torch, computes only one half
