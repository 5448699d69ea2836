"""The size of the cache. What was used longest ago goes first."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from corefweave.errors import CorefweaveError

LIMIT_VARIABLE = "COREFWEAVE_CACHE_GB"
DEFAULT_GB = 5
# Only these folders are touched, since COREFWEAVE_CACHE may name one that holds other things.
EVICTED = ("vectors", "links")
PARTS = (*EVICTED, "downloads")


class Entry(NamedTuple):
    used: float
    size: int
    path: str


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
            with suppress(FileNotFoundError):  # another run has evicted it
                status = os.lstat(path)
                found.append(Entry(status.st_mtime, status.st_size, path))
    return found


def trim(cache: Path, limit: int, parts: tuple[str, ...] = EVICTED) -> int:
    """Gives the bytes that were freed. A file that a run is still writing is left alone."""
    found = [entry for part in parts for entry in entries(cache / part)]
    excess, freed = sum(entry.size for entry in found) - limit, 0
    for entry in sorted(found):
        if freed >= excess:
            break
        if not (path := Path(entry.path)).name.startswith("."):
            with suppress(FileNotFoundError, PermissionError):  # in a cache that users share
                path.unlink()
                freed += entry.size
    return freed
