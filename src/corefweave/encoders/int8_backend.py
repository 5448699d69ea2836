"""An encoder's frozen layers in int8, through ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from corefweave.encoders.hub import fingerprint
from corefweave.encoders.interface import Encoded, Passage
from corefweave.encoders.onnx_session import Session
from corefweave.encoders.tokenizer import Tokenizer
from corefweave.encoders.torch_backend import Encoder
from corefweave.nn.hardware import on_device
from corefweave.storage.cache import writable_cache
from corefweave.storage.files import digest
from corefweave.storage.fingerprints import source_digest
from corefweave.storage.memo import mark_as_used
from corefweave.storage.progress import log
from corefweave.text.lang import LANGUAGES


class Int8Encoder:
    """A `FrozenEncoder` for a CPU. It is exported when first used, and kept in the cache."""

    def __init__(self, name: str, layers: Sequence[int]) -> None:
        key = digest([fingerprint(name), layers, source_digest("encoders")])
        path = writable_cache() / "vectors" / "int8" / f"{key}.onnx"
        if not path.exists():
            log.info("Exporting %s to int8, which is done once.", name)
            _export(name, layers, path)
        mark_as_used(path)
        self._session = Session(path)
        notes = self._session.notes
        self._tokenizer = Tokenizer(notes["tokenizer"], int(notes["max_tokens"]))
        self.width = int(notes["width"])

    @staticmethod
    def precision() -> str:
        return f"int8, {Session.VERSION}"

    def encode(self, passages: Sequence[Passage]) -> list[Encoded]:
        return [Encoded(self._read(ids), words) for ids, words in map(self._tokenizer, passages)]

    def _read(self, ids: np.ndarray) -> np.ndarray:
        """A text too long for the model is read in windows."""
        inner, size = ids[1:-1], self._tokenizer.max_tokens - 2
        windows = (inner[start : start + size] for start in range(0, len(inner) or 1, size))
        read = [self._session(np.concatenate([ids[:1], w, ids[-1:]]))[0] for w in windows]
        parts = read[0][:1], *(states[1:-1] for states in read), read[-1][-1:]
        return np.concatenate(parts).astype(np.float16)


class _Layers(nn.Module):
    def __init__(self, encoder: Encoder, layers: Sequence[int]) -> None:
        super().__init__()
        self.model, self.layers = encoder.model, layers

    def forward(self, ids: Tensor) -> Tensor:
        """[tokens, layers, width]"""
        states = self.model(ids[None], output_hidden_states=True).hidden_states
        return torch.stack([states[layer][0] for layer in self.layers], dim=1)


def _export(name: str, layers: Sequence[int], path: Path) -> None:
    from corefweave.encoders.onnx_export import export, prepare_for_export  # slow to import

    with on_device("cpu"):
        encoder = Encoder(name)
    encoder.keep_lower(layers[-1])
    network, tokenizer = _Layers(encoder, layers), encoder.to_tokens
    texts = [text for language in LANGUAGES.values() for text in language.sample_texts]
    samples = [tokenizer([text.split()]).ids[: encoder.max_tokens] for text in texts]
    prepare_for_export(encoder, lambda: [network(torch.from_numpy(ids)) for ids in samples])
    notes = {"max_tokens": encoder.max_tokens, "width": encoder.width}
    written = {"tokenizer": tokenizer.description, **{k: str(n) for k, n in notes.items()}}
    export(network, samples[:1], path, in_int8=True, notes=written)
