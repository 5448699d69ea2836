"""Room in the cache. What was used longest ago goes first, and a run can do without any."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from corefweave.errors import CorefweaveError
from corefweave.storage.files import cache_folder
from corefweave.storage.progress import log

LIMIT_VARIABLE = "COREFWEAVE_CACHE_GB"
DEFAULT_GB = 5
# Only these folders are touched, since COREFWEAVE_CACHE may name one that holds other things.
EVICTED = ("vectors", "links")
PARTS = (*EVICTED, "downloads")


class Entry(NamedTuple):
    used: float
    size: int
    path: str


def writable_cache() -> Path:
    """The cache's folder or, if that is read-only, one that lasts as long as the process."""
    with if_possible():
        for folder in (cache_folder() / part for part in EVICTED):
            folder.mkdir(parents=True, exist_ok=True)
            TemporaryDirectory(prefix=".", dir=folder).cleanup()
        return cache_folder()
    return Path(_stand_in().name)


@cache
def _stand_in() -> TemporaryDirectory:
    return TemporaryDirectory(prefix="corefweave-")


@contextmanager
def if_possible() -> Iterator[None]:
    """Around the writing of an entry that only saves time."""
    try:
        yield
    except OSError as error:
        _warn_once(cache_folder(), os.strerror(error.errno or errno.EIO))


@cache
def _warn_once(folder: Path, reason: str) -> None:
    log.warning(
        f"Cannot write to the cache in {folder}: {reason}. The result is the same, but the next "
        "run will be no faster. COREFWEAVE_CACHE can name another folder."
    )


def size_limit() -> int:
    given = os.environ.get(LIMIT_VARIABLE) or str(DEFAULT_GB)
    with suppress(ValueError, OverflowError):
        if (limit := int(float(given) * 1e9)) >= 0:
            return limit
    raise CorefweaveError(f"{LIMIT_VARIABLE} must be a number of gigabytes, not {given!r}.")


def entries(folder: Path) -> list[Entry]:
    found = []
    for parent, _, names in os.walk(folder):
        for path in (f"{parent}{os.sep}{name}" for name in names):
            with suppress(OSError):  # another run has evicted it
                status = os.lstat(path)
                found.append(Entry(status.st_mtime, status.st_size, path))
    return found


def trim(folder: Path, limit: int, parts: tuple[str, ...] = EVICTED) -> int:
    """Gives the bytes that were freed. A file that a run is still writing is left alone."""
    found = [entry for part in parts for entry in entries(folder / part)]
    excess, freed = sum(entry.size for entry in found) - limit, 0
    for entry in sorted(found):
        if freed >= excess:
            break
        if not (path := Path(entry.path)).name.startswith("."):
            with suppress(OSError):  # in a cache that users share, or a read-only one
                path.unlink()
                freed += entry.size
    return freed
