"""Files that appear whole or not at all, and that carry a format version."""

import hashlib
import json
import os
import re
import unicodedata
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from corefweave.errors import CorefweaveError, cannot_write

FORMAT_VERSION = 1
LARGE_FILE = 2_000_000
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def cache_folder() -> Path:
    return Path(os.environ.get("COREFWEAVE_CACHE") or "~/.cache/corefweave").expanduser()


@contextmanager
def replacing(path: Path, *, is_shared: bool = False) -> Iterator[Path]:
    """Yield a scratch path, which becomes `path` only if the block succeeds.

    Every writer of a file that `is_shared` gives it the same content, so any one may win.
    """
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        try:
            scratch.replace(path)
        except PermissionError:  # Windows replaces no file that another thread is reading
            if not (is_shared and path.is_file()):
                raise
    except OSError as error:
        raise cannot_write(path, error) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def file_names(names: Iterable[str]) -> dict[str, str]:
    """Each one's `file_name`, and different even where a disk ignores case and accents' forms."""
    taken: set[str] = set()
    files: dict[str, str] = {}
    for name in names:
        file = file_name(name)
        if _as_disks_compare(file) in taken or _WINDOWS_DEVICE.match(file):
            file = f"{digest(name)[:8]}-{file}"
        taken.add(_as_disks_compare(files.setdefault(name, file)))
    return files


def _as_disks_compare(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def file_name(name: str) -> str:
    """One harmless part of a path, and a different one for each name."""
    safe = re.sub(r"^\.|[^\w.-]", lambda match: f"%{match[0].encode().hex().upper()}", name) or "%"
    return safe if len(safe.encode()) <= 180 else f"{safe[:40]}-{digest(name)}"


def check_version(found: object, path: Path) -> None:
    if str(found) != str(FORMAT_VERSION):
        raise CorefweaveError(
            f"{path} has format version {found}, but this corefweave reads version "
            f"{FORMAT_VERSION}. Upgrade corefweave, or make the file again."
        )


def json_text(content: Any) -> str:
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"


def write_json(path: Path, content: Any) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(json_text(content).encode())


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise CorefweaveError(f"{path} is not valid JSON: {error}.") from error


def digest(content: object) -> str:
    return bytes_digest(json.dumps(content, sort_keys=True).encode())[:24]


def bytes_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_digest(path: Path) -> str:
    status = path.stat()
    # A large file is read once. A small one could be rewritten within a tick of the clock.
    read = _remembered_digest if status.st_size > LARGE_FILE else _digest_of
    return read(path.resolve(), status.st_size, status.st_ctime_ns)


def _digest_of(path: Path, size: int, changed: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


_remembered_digest = cache(_digest_of)


def rounded(scores: Any) -> Any:
    """Nested scores to the two decimals that are worth printing."""
    if isinstance(scores, dict):
        return {name: rounded(value) for name, value in scores.items()}
    if isinstance(scores, list):
        return [rounded(value) for value in scores]
    return round(scores, 2) if isinstance(scores, float) else scores
