"""Named arrays as safetensors, for the weights that are applied without torch."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from corefweave.errors import CorefweaveError
from corefweave.storage.files import FORMAT_VERSION, check_version, replacing


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray], *, is_shared: bool = False) -> None:
    plain = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    with replacing(path, is_shared=is_shared) as scratch:
        scratch.write_bytes(save(plain, metadata={"format_version": str(FORMAT_VERSION)}))


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    try:
        with safe_open(path, framework="np") as file:
            check_version((file.metadata() or {}).get("format_version"), path)
            names = file.keys()
            return {name: file.get_tensor(name) for name in names}
    except SafetensorError as error:
        raise CorefweaveError(f"{path} is damaged ({error}). Copy or make it again.") from error
