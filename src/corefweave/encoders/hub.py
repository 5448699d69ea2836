"""Fetching pretrained models, with one clear message when that fails."""

from functools import cache
from pathlib import Path
from typing import Any

from corefweave.errors import CorefweaveError
from corefweave.storage.files import file_digest, read_json

# The families whose layers can be run one by one, so that the lower ones can be cached.
SPLITTABLE = ("bert", "roberta", "xlm-roberta")

_SMALL_FILES = [
    "config.json",
    "tokenizer*.json",
    "special_tokens_map.json",
    "vocab.*",
    "merges.txt",
    "*.model",
]
_WEIGHTS = "model.safetensors"


def model_folder(name: str) -> Path:
    """A local folder as it is; a hub model from the hub's cache, downloaded on first use."""
    if Path(name).is_dir():
        return _with_weights(Path(name), name)
    from huggingface_hub import snapshot_download, try_to_load_from_cache  # slow to import

    try:
        weights = try_to_load_from_cache(name, _WEIGHTS)
        # Another program may have fetched the weights alone.
        if isinstance(weights, str) and any(Path(weights).parent.glob("tokenizer*.json")):
            return Path(weights).parent
        # The weights come last, so that an interrupted download is not taken for a whole one.
        snapshot_download(name, allow_patterns=_SMALL_FILES)
        folder = Path(snapshot_download(name, allow_patterns=[_WEIGHTS]))
    except Exception as error:  # the hub client raises its HTTP library's errors as well as its own
        raise CorefweaveError(
            f"Cannot fetch the model {name!r} ({type(error).__name__}). Check its name and your "
            "connection to huggingface.co, or name a local folder that holds the model."
        ) from error
    return _with_weights(folder, name)


@cache
def fingerprint(name: str) -> str:
    """Tells a model from another that was later given the same name."""
    return file_digest(model_folder(name) / _WEIGHTS)


def architecture(name: str) -> dict[str, Any]:
    return read_json(model_folder(name) / "config.json")


def _with_weights(folder: Path, name: str) -> Path:
    if not (folder / _WEIGHTS).exists():
        raise CorefweaveError(
            f"The model {name!r} has no {_WEIGHTS}, and pickled weights are never loaded. "
            "Save it to a folder with save_pretrained(), and name that folder."
        )
    return folder
