"""Small operations on [mentions, mentions] tables."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import normalize

from corefweave.text.tfidf import tfidf


class BothWays(NamedTuple):
    """An asymmetric table. A pair gets the lesser and the greater of its two cells."""

    table: Tensor


Named = tuple[str, Tensor | BothWays]
Columns = dict[str, Tensor]  # stored weights depend on their order


def gather(grids: Iterable[Named], first: Tensor, second: Tensor, size: int) -> Columns:
    """A value for each pair. Only one whole table is held at a time."""
    there, back = first * size + second, second * size + first
    columns = {}
    for name, grid in grids:
        if isinstance(grid, BothWays):
            one, other = (grid.table.flatten().index_select(0, cells) for cells in (there, back))
            columns[f"{name}_min"] = torch.minimum(one, other).float()
            columns[f"{name}_max"] = torch.maximum(one, other).float()
        else:
            columns[name] = grid.flatten().index_select(0, there).float()
    return columns


def stacked(columns: Columns) -> Tensor:
    return torch.stack(list(columns.values())).T


def prefixed(prefix: str, grids: Iterable[Named]) -> Iterator[Named]:
    return ((f"{prefix}_{name}", grid) for name, grid in grids)


def dense(table: sparse.sparray) -> Tensor:
    return torch.from_numpy(table.toarray()).float()


def overlap(bags: Sequence[Iterable[str]]) -> Tensor:
    """TF-IDF cosines. For bags of one term, that is whether the terms are equal."""
    vectors = tfidf(bags)
    return dense(vectors @ vectors.T)


def cosines_of(vectors: Tensor) -> Tensor:
    unit = normalize(vectors, dim=-1, eps=1e-4).numpy()
    return torch.from_numpy(unit @ unit.T)  # NumPy, unlike torch, computes only one half
