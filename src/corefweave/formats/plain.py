"""Text files: a document each, unless they are a news database's export or a table."""

from collections.abc import Iterator
from pathlib import Path

from corefweave.documents import MAX_CHARACTERS
from corefweave.formats.delimited import ROWS_ABOVE_HEADER
from corefweave.formats.exports import articles_in, is_export
from corefweave.formats.records import (
    Format,
    Options,
    Record,
    Refusal,
    column_key,
    encoding_of,
    read_text,
    shown,
)
from corefweave.storage.progress import log


def is_table(path: Path, options: Options) -> bool:
    """Whether it has a tab-separated header with the text column, as Excel's text files have."""
    rows = _top_rows(_opening(path, options)) if path.suffix.lower() == ".txt" else []
    # A title may come above the header, since Excel pads it with tabs.
    return any(column_key(options.text_column) in map(column_key, row) for row in rows)


def _records(path: Path, options: Options) -> Iterator[Record]:
    opening = _opening(path, options)
    if path.stat().st_size > 4 * MAX_CHARACTERS and not is_export(opening):
        raise Refusal(f"{shown(path)} is too long; the limit is {MAX_CHARACTERS:,} characters.")
    rows = _top_rows(opening)
    if rows[1:] and all(rows[0]) and len(rows[0]) == len(rows[1]):
        log.warning(
            f"{shown(path)} looks like a table, but has no column {options.text_column!r}, so it "
            "is read as one document. For one a row, name the column with --text-column."
        )
    return articles_in(read_text(path, options), path)


def _opening(path: Path, options: Options) -> str:
    with path.open(encoding=encoding_of(path, options.encoding), errors="replace") as file:
        return file.read(MAX_CHARACTERS // 4).removeprefix("\ufeff")


def _top_rows(text: str) -> list[list[str]]:
    """The cells of the first lines, as far as each has a tab."""
    rows = []
    for line in filter(str.strip, text.split("\n", ROWS_ABOVE_HEADER)[:ROWS_ABOVE_HEADER]):
        if "\t" not in line:
            break
        rows.append([cell.strip('" ') for cell in line.split("\t")])
    return rows


PLAIN = Format((".txt", ".md"), _records, has_columns=False)
