"""Small conclusions on disk, so that a run resumes and added documents cost little."""

import json
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from corefweave.storage.cache import if_possible
from corefweave.storage.files import digest, replacing


def remembered(folder: Path | None, key: Any, conclude: Callable[[], Any]) -> Any:
    """What `conclude` gave for this key before, or else gives now, with lists for its tuples."""
    if folder is None:
        return conclude()
    path = _path(folder, key)
    with suppress(OSError, zlib.error):  # whose checksum shows any damage
        found = json.loads(zlib.decompress(path.read_bytes()))
        mark_as_used(path)
        return found
    content = json.dumps(found := conclude(), separators=(",", ":"))
    with if_possible(), replacing(path, is_shared=True) as scratch:
        scratch.write_bytes(zlib.compress(content.encode(), 1))
    return found


def is_remembered(folder: Path | None, key: Any) -> bool:
    return folder is not None and _path(folder, key).exists()


def _path(folder: Path, key: Any) -> Path:
    return folder / f"{digest(key)}.json.z"


def mark_as_used(path: Path) -> None:
    """So that the cache evicts it last."""
    with suppress(OSError):  # another user's file
        os.utime(path)
