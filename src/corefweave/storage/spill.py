"""Bytes that a run needs again later, kept out of memory once they are many."""

import mmap
import os
import weakref
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock
from typing import IO, NamedTuple, TypeVar

from corefweave.storage.cache import if_possible

MOST_HELD = 8 << 20  # bytes
ALIGNMENT = 64  # as Arrow wants it

Content = TypeVar("Content", bytes, memoryview)


class Spilled(NamedTuple):
    spill: "Spill"
    start: int
    stop: int

    def __bytes__(self) -> bytes:
        return bytes(view_of(self))


class Spill:
    """Its file has no name, so it goes with the last thing kept in it, even if the run is killed.
    Without a `folder`, or room there, everything stays in memory."""

    def __init__(self, folder: Path | None, most_held: int | None = None) -> None:
        self._folder, self._lock = folder, Lock()
        self._room = MOST_HELD if most_held is None else most_held

    def keep(self, content: Content) -> Content | Spilled:
        with self._lock, if_possible():
            self._room -= len(content)
            if self._folder and content and self._room < 0:
                padding = -self._file.seek(0, os.SEEK_END) % ALIGNMENT
                start, rest = self._file.seek(padding, os.SEEK_END), memoryview(content)
                while rest:  # one call writes 2 GB at most
                    rest = rest[self._file.write(rest) :]
                return Spilled(self, start, start + len(content))
        return content

    def view(self, start: int, stop: int) -> memoryview:
        """Through a map, which reads only the pages that are used, and needs no position in the
        file, which forked workers share."""
        first = start - start % mmap.ALLOCATIONGRANULARITY
        part = mmap.mmap(self._file.fileno(), stop - first, access=mmap.ACCESS_READ, offset=first)
        return memoryview(part)[start - first :]

    def views(self, kept: Sequence[memoryview | Spilled]) -> list[memoryview]:
        """All through one map."""
        stop = max((piece.stop for piece in kept if isinstance(piece, Spilled)), default=0)
        whole = self.view(0, stop) if stop else memoryview(b"")
        return [whole[p.start : p.stop] if isinstance(p, Spilled) else p.toreadonly() for p in kept]

    @cached_property
    def _file(self) -> IO[bytes]:
        assert self._folder
        self._folder.mkdir(parents=True, exist_ok=True)
        file = TemporaryFile(buffering=0, dir=self._folder)  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file


def view_of(kept: bytes | Spilled) -> memoryview:
    return kept.spill.view(*kept[1:]) if isinstance(kept, Spilled) else memoryview(kept)
