"""Encoded passages on disk, in files that never change and are named by their checksum.

Passages are keyed by content, so any number of runs can share a folder.
"""

from collections.abc import Container, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from corefweave.encoders.interface import Encoded
from corefweave.storage.files import bytes_digest, file_digest, replacing
from corefweave.storage.memo import mark_as_used
from corefweave.storage.progress import log


class _Place(NamedTuple):
    path: Path
    tokens: range
    words: np.ndarray  # [words, 2]: each word's first token and the one after its last


class VectorCache:
    """The `wanted` passages in `folders`. New ones go into the first folder."""

    def __init__(self, folders: Sequence[Path], wanted: Container[bytes]) -> None:
        self._folder, self._wanted = folders[0], wanted
        self.places: dict[bytes, _Place] = {}
        for path in (path for folder in folders for path in sorted(folder.glob("*.safetensors"))):
            try:
                places = self._index(path)
                whole = not places or file_digest(path) == path.stem
            except FileNotFoundError:  # another run found it damaged
                continue
            except (SafetensorError, ValueError):
                whole = False
            if whole:
                self.places |= places
                if places:
                    mark_as_used(path)
            else:
                log.warning("%s is damaged; its passages will be encoded again.", path)
                path.unlink(missing_ok=True)

    def add(self, passages: Mapping[bytes, Encoded]) -> None:
        tokens, words = zip(*passages.values(), strict=True)
        content = save(
            {
                "keys": np.stack([np.frombuffer(key, np.uint8) for key in passages]),
                "sizes": np.array(
                    [[len(part) for part in encoded] for encoded in passages.values()]
                ),
                "tokens": np.concatenate(tokens),
                "words": np.concatenate(words).astype(np.int32),
            }
        )
        path = self._folder / f"{bytes_digest(content)}.safetensors"
        with replacing(path, is_shared=True) as scratch:
            scratch.write_bytes(content)
        self.places |= self._index(path)

    def tokens(self, key: bytes, inside: slice) -> np.ndarray:
        """Some of a passage's tokens, between its two special ones."""
        path, rows, _ = self.places[key]
        # Opened for each read: a file that stays mapped counts towards the process's memory.
        with safe_open(path, framework="np") as file:
            table = file.get_slice("tokens")
            parts = rows[:1], rows[inside], rows[-1:]
            return np.concatenate([table[part.start : part.stop] for part in parts])

    def _index(self, path: Path) -> dict[bytes, _Place]:
        with safe_open(path, framework="np") as file:
            keys, sizes, words = map(file.get_tensor, ("keys", "sizes", "words"))
        stops = sizes.cumsum(0)
        return {
            key: _Place(path, range(start[0], stop[0]), words[start[1] : stop[1]])
            for key, start, stop in zip(
                map(bytes, keys), (stops - sizes).tolist(), stops.tolist(), strict=True
            )
            if key in self._wanted and key not in self.places
        }
