"""The Parquet tables that are stored. Sentences and mentions are numbered as in `Collection`."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from corefweave.errors import CorefweaveError
from corefweave.storage.files import FORMAT_VERSION, check_version, replacing

ROWS_PER_PIECE = 1 << 16
_NUMBER, _NUMBERS, _STRING = pa.int64(), pa.list_(pa.int64()), pa.string()
_PAIR = {"block": _NUMBER, "kind": _STRING, "first": _NUMBER, "second": _NUMBER}

SUBTOPICS = {"document": _STRING, "subtopic": _NUMBER}
BLOCKS = {"number": _NUMBER, "subtopic": _NUMBER, "sentences": _NUMBERS, "sites": _NUMBERS}
ORDERS = {"split": _STRING, "source": _STRING, "better": _NUMBERS, "worse": _NUMBERS}
MATRIX = {"sentence": _NUMBER, "coherence": pa.list_(pa.float32())}  # a row of the matrix each
PAIRS = {**_PAIR, "logit": pa.float32()}
CANDIDATES = {**_PAIR, "early": _NUMBER, "late": _NUMBER, "asked": pa.bool_()}
TEXTS = {**_PAIR, "text": _NUMBERS, "parsed": _NUMBERS}
LINKS = {
    "first": _NUMBER,
    "second": _NUMBER,
    "score": pa.float32(),
    "source": _STRING,  # what gave the score: scorer, resolver, joiner or ranker
    "bridge": pa.list_(_STRING),  # the sentences that the resolver read between the two
    "path": pa.list_(_STRING),  # from one mention's EDU through the tree to the other's
}
INCLUDES = {"whole": _NUMBER, "part": _NUMBER}
FOUND = {"document": _STRING, "mentions": pa.list_(pa.int32())}  # as `BareMentions` has them
SEGMENTS = {"sentence": _NUMBER, "starts": _NUMBERS}
TREES = {
    **dict.fromkeys(["text", "start", "middle", "stop"], _NUMBERS),
    **dict.fromkeys(["nuclearity", "relation"], pa.list_(_STRING)),
}


def write_table(
    path: Path, rows: pd.DataFrame | list[tuple], columns: dict[str, pa.DataType]
) -> None:
    frame = pd.DataFrame(rows, columns=list(columns))
    schema = pa.schema(columns)
    pieces = (frame.iloc[n : n + ROWS_PER_PIECE] for n in range(0, len(frame) or 1, ROWS_PER_PIECE))
    tables = (pa.table({name: some[name].tolist() for name in columns}, schema) for some in pieces)
    write_arrow(path, next(tables), tables)


def write_arrow(path: Path, table: pa.Table, more: Iterable[pa.Table] = ()) -> None:
    """`more` are further rows, a piece at a time."""
    schema = table.schema.with_metadata({"format_version": str(FORMAT_VERSION)})
    with (
        replacing(path) as scratch,
        pq.ParquetWriter(scratch, schema, write_page_checksum=True) as writer,
    ):
        for piece in chain([table], more):
            writer.write_table(piece)


def read_shards(folders: Sequence[Path], name: str) -> pd.DataFrame:
    return pd.concat([read_table(folder / name) for folder in folders], ignore_index=True)


@contextmanager
def open_parquet(path: Path) -> Iterator[pq.ParquetFile]:
    """Damage that shows only while it is read is reported too."""
    try:
        with pq.ParquetFile(path, buffer_size=1 << 20, page_checksum_verification=True) as file:
            version = (file.schema_arrow.metadata or {}).get(b"format_version", b"none")
            check_version(version.decode(), path)
            yield file
    except (OSError, pa.ArrowException) as error:
        raise CorefweaveError(f"Cannot read {path} ({error}). Copy or make it again.") from error


def read_arrow(path: Path, columns: Sequence[str] | None = None) -> pa.Table:
    with open_parquet(path) as file:
        return file.read(columns)


def read_pieces(path: Path, columns: Sequence[str]) -> Iterator[pa.Table]:
    with open_parquet(path) as file:
        yield from (file.read_row_group(number, columns) for number in range(file.num_row_groups))


def read_table(path: Path, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Lists come back as tuples, so that they can be keys."""
    table = read_arrow(path, columns)
    frame = table.to_pandas()
    for field in table.schema:
        if pa.types.is_list(field.type):
            frame[field.name] = pd.Series(map(tuple, table[field.name].to_pylist()), dtype=object)
    return frame
