"""Parquet tables, a document to a row."""

from collections.abc import Iterator
from pathlib import Path

from pydantic_core import to_jsonable_python

from corefweave.errors import CorefweaveError
from corefweave.formats.records import Format, Options, Record


def _records(path: Path, options: Options) -> Iterator[Record]:
    import pyarrow as pa  # slow to import
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as file:
            rows = pq.ParquetFile(file).read().to_pylist()
    except pa.ArrowException as error:
        raise CorefweaveError(f"it is not a whole Parquet file ({error})") from error
    for number, row in enumerate(rows, start=1):
        if any(value not in (None, "") for value in row.values()):
            yield Record(
                f"row {number}", to_jsonable_python(row, bytes_mode="base64", fallback=str)
            )


PARQUET = Format((".parquet",), _records)
