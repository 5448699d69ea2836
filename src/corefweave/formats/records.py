"""The records of a table or a JSON file, each as a dictionary, or as the reason why it is not."""

import csv
import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import from_json, to_jsonable_python

from corefweave.errors import CorefweaveError

DELIMITERS = ",;\t|"
ROWS_ABOVE_HEADER = 20


class Record(NamedTuple):
    place: str  # such as "line 3"
    content: dict[str, Any] | str


def column_key(name: str) -> str:
    return name.strip().casefold()


def json_records(text: str) -> Iterator[Record]:
    """JSON Lines, or one JSON object, or an array of them."""
    try:
        whole = from_json(text)
    except ValueError:
        # Not splitlines(): it also breaks at characters that JSON allows inside a string.
        for number, line in enumerate(text.split("\n"), start=1):
            try:
                if line.strip():
                    yield _object(f"line {number}", from_json(line))
            except ValueError as error:
                yield Record(f"line {number}", f"it is not valid JSON ({error})")
    else:
        for number, item in enumerate(whole if isinstance(whole, list) else [whole], start=1):
            yield _object(f"record {number}", item)


def _object(place: str, content: Any) -> Record:
    return Record(place, content if isinstance(content, dict) else "it is not a JSON object")


def parquet_records(path: Path) -> Iterator[Record]:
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


def csv_records(text: str, text_column: str) -> Iterator[Record]:
    """The header is the first row that names the text column, and it shows the delimiter."""
    lines = io.StringIO(text).readlines()
    skipped, delimiter, header = _find_header(lines[:ROWS_ABOVE_HEADER], text_column)
    names = [name.strip() or f"column {number}" for number, name in enumerate(header, start=1)]
    for name in (name for name in names if names.count(name) > 1):
        raise CorefweaveError(f"two columns are named {name!r}")

    csv.field_size_limit(min(sys.maxsize, 2**31 - 1))
    body = lines[skipped + 1 :]
    # Tab-separated files are often written with no quoting, and then a text may begin with a quote.
    unquoted = delimiter == "\t" and not _parses(body, delimiter)
    quoting: Any = csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL
    reader = csv.reader(
        body, delimiter=delimiter, quoting=quoting, strict=True, skipinitialspace=True
    )
    place = f"line {skipped + 2}"
    try:
        for row in reader:
            if any(cell.strip() for cell in row[len(names) :]):
                yield Record(
                    place, f"it has more than the header's {len(names)} cells; quote its text"
                )
            elif any(cell.strip() for cell in row) and row != header:
                cells = zip(names, header, [*row, *[""] * len(names)], strict=False)
                yield Record(place, {name: cell for name, given, cell in cells if given or cell})
            place = f"line {skipped + 2 + reader.line_num}"
    except csv.Error as error:
        raise CorefweaveError(f"the row at {place} has an unpaired quote ({error})") from error


def _find_header(lines: list[str], text_column: str) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines):
        readings = [
            (
                delimiter,
                next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), []),
            )
            for delimiter in DELIMITERS
        ]
        fitting = [own for own in readings if column_key(text_column) in map(column_key, own[1])]
        if fitting:
            return number, *max(fitting, key=lambda own: len(own[1]))
    raise CorefweaveError(
        f"it has no column {text_column!r}; its first line is {lines[0].strip()[:100]!r}. "
        "Name the column with --text-column"
    )


def _parses(lines: list[str], delimiter: str) -> bool:
    try:
        return bool(list(csv.reader(lines, delimiter=delimiter, strict=True)))
    except csv.Error:
        return False
