"""Fetching pretrained models, with one clear message when that fails."""

from pathlib import Path
from typing import Any, NamedTuple

from corefweave.errors import CorefweaveError
from corefweave.storage.files import digest, file_digest, read_json

# The families whose layers can be run one by one, so that the lower ones can be cached.
SPLITTABLE = ("bert", "roberta", "xlm-roberta")

_SMALL_FILES = (
    "config.json tokenizer*.json special_tokens_map.json vocab.* merges.txt *.model".split()
)
_TEMPLATE = "chat_template.jinja"
_WEIGHTS = "model.safetensors"
_INDEX, _SHARDS = "model.safetensors.index.json", "model*-of-*.safetensors"


class Pin(NamedTuple):
    revision: str
    weights: str  # their SHA-256


PINS = {
    "sentence-transformers/all-MiniLM-L6-v2": Pin(
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    ),
    "sentence-transformers/all-MiniLM-L12-v2": Pin(
        "a50ef00143b4d5391434df20ae11632588ac25be",
        "d2d541e5f101695ae495eacd867a8d025ecfe8f9674fb23aa6cf93cdb60a5542",
    ),
    "FacebookAI/roberta-base": Pin(
        "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
        "5bde1d28afb363d0103324efeb5afc8b2b397fe5e04beabb9b1ef355255ade81",
    ),
    "FacebookAI/xlm-roberta-base": Pin(
        "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
        "6fd4797bc397c3b8b55d6bb5740366b57e6a3ce91c04c77f22aafc0c128e6feb",
    ),
    "google-bert/bert-base-uncased": Pin(
        "86b5e0934494bd15c9632b12f734a8a67f723594",
        "68d45e234eb4a928074dfd868cead0219ab85354cc53d20e772753c6bb9169d3",
    ),
}


def model_folder(name: str) -> Path:
    """The model's files, to be loaded. A pinned model's weights are checked first."""
    folder, pin = _find(name), _pin(name)
    if pin and file_digest(folder / _WEIGHTS) != pin.weights:
        raise CorefweaveError(
            f"{folder / _WEIGHTS} is not the {name} that corefweave was built on. Delete it, so "
            "that it is downloaded again, or name its folder to use it as it is."
        )
    return folder


def can_export(name: str) -> bool:
    """Whether the model's family can be exported to int8."""
    return architecture(name)["model_type"] in SPLITTABLE


def _pin(name: str) -> Pin | None:
    return None if Path(name).is_dir() else PINS.get(name)


def _find(name: str) -> Path:
    """A local folder as it is; a hub model from the hub's cache, downloaded on first use."""
    if Path(name).is_dir():
        return _with_weights(Path(name), name)
    from huggingface_hub import snapshot_download, try_to_load_from_cache  # slow to import

    revision = PINS[name].revision if name in PINS else None
    try:
        for file in (_WEIGHTS, _INDEX):
            found = try_to_load_from_cache(name, file, revision=revision)
            # Another program may have fetched the weights alone.
            folder = Path(found).parent if isinstance(found, str) else None
            if folder and any(folder.glob("tokenizer*.json")) and not _missing_weights(folder):
                return folder
        # The weights come last, so that an interrupted download is not taken for a whole one.
        snapshot_download(name, revision=revision, allow_patterns=[*_SMALL_FILES, _TEMPLATE])
        weights = [_WEIGHTS, _INDEX, _SHARDS]
        folder = Path(snapshot_download(name, revision=revision, allow_patterns=weights))
    except Exception as error:  # the hub client raises its HTTP library's errors as well as its own
        raise CorefweaveError(
            f"Cannot fetch the model {name!r} ({type(error).__name__}). Check its name and your "
            "connection to huggingface.co, or name a local folder that holds the model."
        ) from error
    return _with_weights(folder, name)


def fingerprint(name: str) -> str:
    """Tells a model, with its tokenizer, from another that was later given the same name."""
    if pin := _pin(name):
        return digest(pin)
    folder = _find(name)
    patterns = *_SMALL_FILES, _WEIGHTS, _SHARDS
    paths = {path for pattern in patterns for path in folder.glob(pattern)}
    return digest({path.name: file_digest(path) for path in paths})


def architecture(name: str) -> dict[str, Any]:
    return read_json(_find(name) / "config.json")


def _missing_weights(folder: Path) -> list[str]:
    files = {_WEIGHTS}
    if (folder / _INDEX).exists() and not (folder / _WEIGHTS).exists():
        files = set(read_json(folder / _INDEX)["weight_map"].values())
    return sorted(file for file in files if not (folder / file).exists())


def _with_weights(folder: Path, name: str) -> Path:
    missing = _missing_weights(folder)
    if missing and missing != [_WEIGHTS]:
        raise CorefweaveError(f"The model {name!r} lacks its part {missing[0]}. Fetch it again.")
    if missing:
        raise CorefweaveError(
            f"The model {name!r} has no {_WEIGHTS}, and pickled weights are never loaded. "
            "Save it to a folder with save_pretrained(), and name that folder."
        )
    return folder
