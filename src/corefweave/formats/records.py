"""What the formats share: a way from a file to its text, its lines and its records."""

import codecs
import os
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from w3lib.encoding import read_bom

from corefweave.errors import CorefweaveError
from corefweave.storage.progress import log

MOST_UNPACKED = 500_000_000  # bytes, of a file that is an archive inside, as DOCX and XLSX are
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")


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


def encoding_of(path: Path, default: str) -> str:
    """The encoding that the file's byte order mark names, if it has one."""
    if codecs.lookup(default).name.startswith("utf-32"):  # whose mark begins as UTF-16's does
        return default
    with path.open("rb") as file:
        return read_bom(file.read(4))[0] or default


def read_text(path: Path, options: Options) -> str:
    """A stray NUL is read as a space, which leaves every offset as it was."""
    encoding = encoding_of(path, options.encoding)
    advice = "Name its encoding with --encoding, such as utf-16 or cp1252"
    try:
        text = path.read_text(encoding=encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise CorefweaveError(f"it is not {encoding} text. {advice}") from error
    if nuls := text.count("\0"):
        unpadded = text.rstrip("\0")
        if _CONTROL.subn("", unpadded)[1] * 10 >= len(unpadded):
            raise CorefweaveError(f"it is binary, or not {encoding} text. {advice}")
        log.warning("%s has NUL characters (%d), which are read as spaces.", shown(path), nuls)
    return text.replace("\0", " ")


def read_lines(path: Path) -> list[str]:
    encoding = encoding_of(path, "utf-8")
    try:
        # Not splitlines(): it also breaks at characters that JSON allows inside a string.
        return path.read_text(encoding=encoding).removeprefix("\ufeff").split("\n")
    except UnicodeDecodeError as error:
        raise CorefweaveError(
            f"{path} is not {encoding.upper()} (see byte {error.start}). Save it as UTF-8."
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
