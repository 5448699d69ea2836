"""What the formats share: a way from a file to its text, its lines and its records."""

import codecs
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from corefweave.errors import CorefweaveError


class Record(NamedTuple):
    place: str  # such as "line 3"
    content: dict[str, Any] | str  # or the reason why it is skipped


class Options(NamedTuple):
    text_column: str
    encoding: str


class Format(NamedTuple):
    """A CorefweaveError from `records` skips the file."""

    suffixes: tuple[str, ...]
    records: Callable[[Path, Options], Iterator[Record]]
    has_columns: bool = True  # if not, its one record has the key `text`, and the file's name as id
    keeps_empty: bool = False  # an empty text may be there to keep two files aligned
    names_a_lone_record: bool = False  # after its file, without the suffix


class Refusal(CorefweaveError):
    """Of the whole input, not just of one file."""


def shown(path: Path) -> str:
    return os.fsencode(path.as_posix()).decode(errors="backslashreplace")


def column_key(name: str) -> str:
    return name.strip().casefold()


def read_text(path: Path, options: Options) -> str:
    encoding = options.encoding
    advice = "Name its encoding with --encoding, such as utf-16 or cp1252"
    is_utf8 = codecs.lookup(encoding).name == "utf-8"
    try:
        text = path.read_text(encoding="utf-8-sig" if is_utf8 else encoding)
    except UnicodeError as error:
        raise CorefweaveError(f"it is not {encoding} text. {advice}") from error
    if "\0" in text:
        raise CorefweaveError(f"it is binary, or not {encoding} text. {advice}")
    return text


def read_lines(path: Path) -> list[str]:
    try:
        # Not splitlines(): it also breaks at characters that JSON allows inside a string.
        return path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise CorefweaveError(
            f"{path} is not UTF-8 (see byte {error.start}). Save it as UTF-8."
        ) from error
