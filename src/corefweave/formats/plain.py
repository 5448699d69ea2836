"""Text files, a document each."""

from collections.abc import Iterator
from pathlib import Path

from corefweave.documents import MAX_CHARACTERS
from corefweave.formats.records import Format, Options, Record, Refusal, read_text, shown


def _records(path: Path, options: Options) -> Iterator[Record]:
    if path.stat().st_size > 4 * MAX_CHARACTERS:
        raise Refusal(f"{shown(path)} is too long; the limit is {MAX_CHARACTERS:,} characters.")
    if (text := read_text(path, options)).strip():
        yield Record("", {"text": text})


PLAIN = Format((".txt", ".md"), _records, has_columns=False)
