"""The back ends that an encoder's settings can name."""

from functools import lru_cache

from corefweave.config import EncoderSettings
from corefweave.encoders.hub import can_export, fingerprint
from corefweave.encoders.int8_backend import Int8Encoder
from corefweave.encoders.interface import FrozenEncoder
from corefweave.encoders.torch_backend import TorchEncoder
from corefweave.errors import CorefweaveError
from corefweave.nn.devices import device
from corefweave.storage.files import digest
from corefweave.storage.fingerprints import code_digest

BACKENDS: dict[str, type[FrozenEncoder]] = {"torch": TorchEncoder, "int8": Int8Encoder}


def frozen_encoder(settings: EncoderSettings) -> FrozenEncoder:
    """The last few stay loaded, so that models can share them."""
    name = settings.name
    return _load(_backend(settings), name, tuple(settings.layers), (fingerprint(name), device()))


def vectors_key(settings: EncoderSettings) -> str:
    """All that a passage's vectors depend on, besides its words. After the hyphen is what the
    machine decides."""
    code = [code_digest(f"encoders.{module}") for module in ("backends", "cache")]
    asked = digest([code, settings.backend, fingerprint(settings.name), settings.layers])
    return f"{asked}-{digest(_backend(settings).precision())[:8]}"


def _backend(settings: EncoderSettings) -> type[FrozenEncoder]:
    if settings.backend == "auto":
        return Int8Encoder if can_export(settings.name) and device().type == "cpu" else TorchEncoder
    if settings.backend not in BACKENDS:
        raise CorefweaveError(
            f"There is no encoder back end {settings.backend!r}. Use auto, {', '.join(BACKENDS)}."
        )
    return BACKENDS[settings.backend]


@lru_cache(maxsize=4)
def _load(
    backend: type[FrozenEncoder], name: str, layers: tuple[int, ...], files_and_device: tuple
) -> FrozenEncoder:
    return backend(name, layers)
