"""Features as named columns. A new one goes at the end, since early models read them by place."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

Columns = dict[str, np.ndarray]


class Features(NamedTuple):
    """An item is whatever is linked: a mention, or a document's entity."""

    ends: np.ndarray  # [pairs, 2]: items, the earlier first
    pairs: Columns
    items: Columns
    vectors: np.ndarray  # [items, width]


class BothWays(NamedTuple):
    """An asymmetric table. A pair gets the lower and the higher of its two cells."""

    table: Any


Named = tuple[str, Any]  # an [items, items] table, or BothWays


def gather(tables: Iterable[Named], ends: np.ndarray) -> Columns:
    """A value for each of [pairs, 2]. Only one whole table is held at a time."""
    (first, second), columns = ends.T, Columns()
    for name, table in tables:
        if isinstance(table, BothWays):
            cells = np.asarray(table.table)
            columns |= ordered(name, cells[first, second], cells[second, first])
        else:
            columns[name] = np.asarray(table)[first, second]
    return columns


def ordered(name: str, one: np.ndarray, other: np.ndarray) -> Columns:
    return {f"{name}, lower": np.minimum(one, other), f"{name}, higher": np.maximum(one, other)}


def prefixed(prefix: str, tables: Iterable[Named]) -> Iterator[Named]:
    return ((f"{prefix}_{name}", table) for name, table in tables)


def from_rows(rows: Sequence[dict[str, Any]]) -> Columns:
    table = np.array([[*row.values()] for row in rows], np.float32)
    return dict(zip(rows[0], table.T, strict=True))


def stacked(columns: Columns, names: Iterable[str]) -> np.ndarray:
    """[rows, names]."""
    return np.array([columns[name] for name in names], np.float32).T
