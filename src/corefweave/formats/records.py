"""What the formats share: a way from a file to its text, its lines and its records."""

import codecs
import os
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from corefweave.errors import CorefweaveError

MOST_UNPACKED = 500_000_000  # bytes, of a file that is an archive inside, as DOCX and XLSX are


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
    has_columns: bool = True  # if not, records have the key `text`, and are named by the file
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


def column_names(header: Sequence[str]) -> list[str]:
    names = [name.strip() or f"column {number}" for number, name in enumerate(header, start=1)]
    for name in (name for name in names if names.count(name) > 1):
        raise CorefweaveError(f"two columns are named {name!r}")
    return names


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """A library may raise anything at a damaged file."""
    try:
        yield
    except (CorefweaveError, OSError):
        raise
    except Exception as error:
        raise CorefweaveError(
            f"it is not a whole {kind} file, or it has a password ({str(error)[:100]})"
        ) from error


def check_unpacked_size(path: Path) -> None:
    """zipfile never gives more of a member than its stated size."""
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > MOST_UNPACKED:
        raise Refusal(
            f"{shown(path)} unpacks to {size // 10**6:,} MB; the limit is "
            f"{MOST_UNPACKED // 10**6} MB. Split it, or save it as CSV or text."
        )
