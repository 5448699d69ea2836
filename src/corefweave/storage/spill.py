"""Bytes that a run needs again later, kept out of memory once they are many."""

import mmap
import os
import weakref
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock
from typing import IO, NamedTuple, SupportsBytes

from corefweave.storage.cache import if_possible

MOST_HELD = 8 << 20  # bytes


class Spill:
    """Its file has no name, so it goes with the last thing kept in it, even if the run is killed.
    Without a `folder`, or room there, everything stays in memory."""

    def __init__(self, folder: Path | None) -> None:
        self._folder, self._size, self._lock = folder, 0, Lock()

    def keep(self, content: bytes) -> SupportsBytes:
        with self._lock, if_possible():
            self._size += len(content)
            if self._folder and content and self._size > MOST_HELD:
                start = self._file.seek(0, os.SEEK_END)
                if self._file.write(content) == len(content):
                    return Spilled(self, start, start + len(content))
        return content

    def view(self, start: int, stop: int) -> memoryview:
        """Through a map, which reads only the pages that are used, and needs no position in the
        file, which forked workers share."""
        first = start - start % mmap.ALLOCATIONGRANULARITY
        part = mmap.mmap(self._file.fileno(), stop - first, access=mmap.ACCESS_READ, offset=first)
        return memoryview(part)[start - first :]

    @cached_property
    def _file(self) -> IO[bytes]:
        assert self._folder
        self._folder.mkdir(parents=True, exist_ok=True)
        file = TemporaryFile(buffering=0, dir=self._folder)  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file


class Spilled(NamedTuple):
    spill: Spill
    start: int
    stop: int

    def __bytes__(self) -> bytes:
        return bytes(view_of(self))


def view_of(kept: bytes | Spilled) -> memoryview:
    return kept.spill.view(*kept[1:]) if isinstance(kept, Spilled) else memoryview(kept)
