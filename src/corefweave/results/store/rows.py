"""Reading Arrow tables a few rows at a time, so that no long column is copied whole."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from corefweave.storage.columns import ROWS_AT_ONCE


def with_column(table: pa.Table, name: str, values: Any) -> pa.Table:
    values = pa.array(values) if isinstance(values, np.ndarray) else values
    return table.set_column(table.column_names.index(name), name, values)


def pieces_at(table: pa.Table, rows: np.ndarray) -> Iterator[pa.Table]:
    """As `take`, a few rows at a time."""
    return (table.take(rows[n : n + ROWS_AT_ONCE]) for n in range(0, len(rows), ROWS_AT_ONCE))


def rows_at(table: pa.Table, rows: np.ndarray, *columns: str) -> Iterator[tuple[Any, ...]]:
    return chain.from_iterable(map(rows_of, pieces_at(table.select(columns), rows)))


def rows_of(table: pa.Table, *columns: str) -> Iterator[tuple[Any, ...]]:
    """Tuples of these columns, or else of all."""
    chosen = [table[name] for name in columns or table.column_names]
    return chain.from_iterable(
        zip(*(values_of(column.slice(first, ROWS_AT_ONCE)) for column in chosen), strict=True)
        for first in range(0, len(table), ROWS_AT_ONCE)
    )


def values_of(column: pa.ChunkedArray) -> list[Any]:
    """By way of NumPy where that keeps the values, since it is several times faster."""
    is_plain = column.type in (pa.int32(), pa.bool_()) and not column.null_count
    is_text = column.type in (pa.string(), pa.large_string())
    return column.to_numpy().tolist() if is_plain or is_text else column.to_pylist()
