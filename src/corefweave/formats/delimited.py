"""CSV and TSV, as spreadsheets and people save them."""

import csv
import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from corefweave.errors import CorefweaveError
from corefweave.formats.records import Format, Options, Record, column_key, column_names, read_text

DELIMITERS = ",;\t|"
ROWS_ABOVE_HEADER = 20


def _records(path: Path, options: Options) -> Iterator[Record]:
    """The header is the first row that names the text column, and it shows the delimiter."""
    if not (text := read_text(path, options)).strip():
        return
    lines = io.StringIO(text).readlines()
    # With one column, the header shows no delimiter, and the first of these is taken.
    delimiters = DELIMITERS if path.suffix.lower() == ".csv" else f"\t{DELIMITERS}"
    top = lines[:ROWS_ABOVE_HEADER]
    skipped, delimiter, header = _find_header(top, options.text_column, delimiters)
    names = column_names(header)

    csv.field_size_limit(min(sys.maxsize, 2**31 - 1))
    body = lines[skipped + 1 :]
    # Tab-separated files are often written with no quoting, and then a text may begin with a quote.
    unquoted = delimiter == "\t" and _has_stray_quotes(body, len(header))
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


def _find_header(lines: list[str], text_column: str, delimiters: str) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines):
        readers = {
            d: csv.reader([line[:10_000]], delimiter=d, skipinitialspace=True) for d in delimiters
        }
        readings = [(delimiter, next(reader, [])) for delimiter, reader in readers.items()]
        fitting = [r for r in readings if column_key(text_column) in map(column_key, r[1])]
        if fitting:
            return number, *max(fitting, key=lambda reading: len(reading[1]))
    raise CorefweaveError(
        f"it has no column {text_column!r}; its first line is {lines[0].strip()[:100]!r}. "
        "Name the column with --text-column"
    )


def _has_stray_quotes(lines: list[str], width: int) -> bool:
    """Whether the quotes of tab-separated lines do not pair up, or pair up across whole rows."""
    reader, start = csv.reader(lines, delimiter="\t", strict=True, skipinitialspace=True), 0
    try:
        for _ in reader:
            spanned = [line.split("\t") for line in lines[start : reader.line_num] if line.strip()]
            start = reader.line_num
            if spanned[1:] and _are_rows(spanned, width):
                return True
    except csv.Error:
        return True
    return False


def _are_rows(lines: list[list[str]], width: int) -> bool:
    """Two lines must be alike, with every column. Three may lack a last cell, if none is blank."""
    shapes = {(len(cells), cells[0].isdigit()) for cells in lines}
    if len(shapes) == 1 and len(lines[0]) == width > 1:
        return True
    are_filled = all(cell.strip('" \n') for cells in lines for cell in cells)
    return len(lines) > 2 and are_filled and all(1 < len(cells) <= width for cells in lines)


DELIMITED = Format((".csv", ".tsv"), _records)
