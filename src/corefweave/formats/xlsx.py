"""Excel workbooks: read as a document to a row, and written with every text as text."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

from corefweave.errors import CorefweaveError
from corefweave.formats.delimited import ROWS_ABOVE_HEADER
from corefweave.formats.records import (
    Format,
    Options,
    Record,
    check_unpacked_size,
    column_key,
    column_names,
    parsing,
    shown,
)
from corefweave.storage.progress import log

MOST_ROWS, LONGEST_CELL = 1_048_576, 32_767  # Excel's limits
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
FIRST_YEAR = 1900  # Excel has no earlier dates
ESCAPE_LIKE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # Excel reads _x000D_ as a carriage return

Table = tuple[Sequence[str], Iterable[Iterable[Any]]]  # its header and rows


def _records(path: Path, options: Options) -> Iterator[Record]:
    import openpyxl  # slow to import

    sheets = {}
    with parsing("XLSX"), path.open("rb") as file:
        check_unpacked_size(path)
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True):
            sheet.reset_dimensions()  # some programs state them wrongly
            sheets[sheet.title] = [[*map(_plain, row)] for row in sheet.iter_rows(values_only=True)]
    headers = {name: _header_row(rows, options.text_column) for name, rows in sheets.items()}
    if all(row is None for row in headers.values()):
        raise CorefweaveError(
            f"no sheet has a column {options.text_column!r}. Name one with --text-column"
        )
    for name, first in headers.items():
        if first is None:
            if any(map(any, sheets[name])):
                log.warning("Passed over the sheet %r of %s: no text column.", name, shown(path))
            continue
        rows = sheets[name][first:]
        width = max(map(len, rows))
        header, *rows = ([*row, *[""] * (width - len(row))] for row in rows)
        names = column_names(header)
        for number, row in enumerate(rows, start=first + 2):
            if any(cell.strip() for cell in row) and row != header:
                cells = zip(names, header, row, strict=True)
                yield Record(f"{name}, row {number}", {k: v for k, given, v in cells if given or v})


def _plain(value: Any) -> str:
    """As a CSV file would have it."""
    from openpyxl.utils.escape import unescape

    if isinstance(value, datetime):
        return (value.date() if value.time() == time() else value).isoformat()
    return "" if value is None else unescape(str(value)).replace("\r\n", "\n")


def _header_row(rows: Sequence[Sequence[str]], text_column: str) -> int | None:
    wanted = column_key(text_column)
    top = enumerate(rows[:ROWS_ABOVE_HEADER])
    return next((number for number, row in top if wanted in map(column_key, row)), None)


def write_workbook(path: Path, tables: Mapping[str, Table]) -> None:
    """A table that is too long for a sheet goes on in the next."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    def cell(sheet: Any, value: Any) -> Any:
        if isinstance(value, date) and value.year < FIRST_YEAR:
            return value.isoformat()
        if not isinstance(value, str):
            return value
        value = ESCAPE_LIKE.sub("_x005F_", NOT_IN_XML.sub("\ufffd", value))[:LONGEST_CELL]
        if value.startswith(("=", "#")):  # it would be a formula, or an error
            value = WriteOnlyCell(sheet, value)
            value.data_type = "s"
        return value

    workbook = openpyxl.Workbook(write_only=True)
    for name, (header, rows) in tables.items():
        waiting, number = iter(rows), 1
        while (some := list(islice(waiting, MOST_ROWS - 1))) or number == 1:
            sheet = workbook.create_sheet(name if number == 1 else f"{name} {number}")
            sheet.freeze_panes = "A2"
            for row in (header, *some):
                sheet.append([cell(sheet, value) for value in row])
            number += 1
    workbook.save(path)


XLSX = Format((".xlsx",), _records)
