"""Readings on disk, a file for each text, so that a run resumes and added articles cost little."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from zlib import crc32

import numpy as np

from corefweave.components.within.head_ranker.reading import Reading
from corefweave.errors import CorefweaveError
from corefweave.storage.arrays import read_arrays, write_arrays
from corefweave.storage.cache import if_possible
from corefweave.storage.memo import mark_as_used


def find_reading(folders: Sequence[Path], key: str) -> Reading | None:
    """None if it is absent or damaged."""
    for folder in folders:
        with suppress(OSError, CorefweaveError, KeyError):
            arrays = read_arrays(path := folder / f"{key}.safetensors")
            if np.array_equal(arrays.pop("checksum"), _checksum(arrays)):
                mark_as_used(path)
                return Reading(**arrays)
    return None


def keep_reading(folder: Path, key: str, reading: Reading) -> None:
    arrays = reading._asdict()
    with if_possible():
        write_arrays(
            folder / f"{key}.safetensors", arrays | {"checksum": _checksum(arrays)}, is_shared=True
        )


def _checksum(arrays: Mapping[str, np.ndarray]) -> np.ndarray:
    return np.array([crc32(arrays[name].tobytes()) for name in sorted(arrays)])
