"""Large arrays and tables, mapped from temporary files. The system reads in the pages that are
used and drops them when it needs room, and forked workers share them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from corefweave.storage.files import cache_folder
from corefweave.storage.spill import Spill

MOST_HELD = 1 << 20  # bytes, of the buffers that are paged together

_folder: ContextVar[Path | None] = ContextVar("folder", default=None)


@contextmanager
def paging_to(folder: Path) -> Iterator[None]:
    """In place of the cache's folder."""
    token = _folder.set(folder)
    try:
        yield
    finally:
        _folder.reset(token)


def paged(buffers: Iterable[Any]) -> list[memoryview]:
    """Read-only views with the same items. The buffers are taken one at a time, and share a file,
    since a process may keep few open."""
    spill, kept, formats = Spill(_folder.get() or cache_folder(), MOST_HELD), [], list[Any]()
    for buffer in buffers:
        formats.append(memoryview(buffer).format)
        kept.append(spill.keep(memoryview(buffer).cast("B")))
        del buffer  # before the next one is made
    return [view.cast(code) for view, code in zip(spill.views(kept), formats, strict=True)]


def paged_array(values: np.ndarray) -> np.ndarray:
    return np.asarray(paged([np.ascontiguousarray(values)])[0])


def paged_pieces(pieces: Iterable[pa.Table], schema: pa.Schema) -> pa.Table:
    """One table of the pieces' rows, of which only one piece is ever in memory."""
    views = paged(batch.serialize() for piece in pieces for batch in piece.to_batches())
    table = pa.Table.from_batches((_batch(view, schema) for view in views), schema)
    return paged_columns(table.columns, schema)


def paged_columns(columns: Iterable[pa.Array | pa.ChunkedArray], schema: pa.Schema) -> pa.Table:
    """The same from columns. Each becomes one chunk, or every `take` would copy it whole."""
    schemas = [pa.schema([field]) for field in schema]
    views = paged(map(_serialized, columns, schemas))
    return pa.table([batch[0] for batch in map(_batch, views, schemas)], schema=schema)


def _serialized(column: pa.Array | pa.ChunkedArray, schema: pa.Schema) -> pa.Buffer:
    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return pa.record_batch([column], schema=schema).serialize()


def _batch(view: memoryview, schema: pa.Schema) -> pa.RecordBatch:
    return pa.ipc.read_record_batch(pa.py_buffer(view), schema)
