"""Text files: a document each, unless they are a news database's export."""

from collections.abc import Iterator
from pathlib import Path

from corefweave.documents import MAX_CHARACTERS
from corefweave.formats.exports import articles_in, is_export
from corefweave.formats.records import Format, Options, Record, Refusal, read_text, shown


def _records(path: Path, options: Options) -> Iterator[Record]:
    if path.stat().st_size > 4 * MAX_CHARACTERS:
        with path.open(encoding=options.encoding, errors="replace") as file:
            if not is_export(file.read(MAX_CHARACTERS // 4)):
                limit = f"{MAX_CHARACTERS:,} characters"
                raise Refusal(f"{shown(path)} is too long; the limit is {limit}.")
    return articles_in(read_text(path, options))


PLAIN = Format((".txt", ".md"), _records, has_columns=False)
