"""An encoder's frozen layers in int8, through ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from corefweave.encoders.first_use import exported_once
from corefweave.encoders.hub import fingerprint
from corefweave.encoders.interface import Encoded, Passage
from corefweave.encoders.onnx_session import Session
from corefweave.encoders.tokenizer import Tokenizer
from corefweave.encoders.torch_backend import Encoder
from corefweave.nn.hardware import on_device
from corefweave.text.lang import LANGUAGES

FILE = "layers.onnx"


class Int8Encoder:
    """A `FrozenEncoder` for a CPU."""

    def __init__(self, name: str, layers: Sequence[int]) -> None:
        self._session = exported_once(
            name,
            [fingerprint(name), layers],
            lambda folder: _export(name, layers, folder / FILE),
            lambda folder: Session(folder / FILE),
        )
        notes = self._session.notes
        self._tokenizer = Tokenizer(notes["tokenizer"], int(notes["max_tokens"]))
        self.width = int(notes["width"])

    @staticmethod
    def precision() -> str:
        return f"int8, {Session.VERSION}"

    def encode(self, passages: Sequence[Passage]) -> list[Encoded]:
        most = self._tokenizer.max_tokens
        return [
            Encoded(read_in_windows(self._session, most, ids).astype(np.float16), words)
            for ids, words in map(self._tokenizer, passages)
        ]


def read_in_windows(session: Session, max_tokens: int, *inputs: np.ndarray) -> np.ndarray:
    """Each input has a row for each token of a text, and every window gets the first and last."""
    count, size = len(inputs[0]), max_tokens - 2
    inner = np.arange(1, count - 1)
    windows = (np.r_[0, inner[n : n + size], count - 1] for n in range(0, len(inner) or 1, size))
    read = [session(*(rows[window] for rows in inputs))[0] for window in windows]
    return np.concatenate([read[0][:1], *(states[1:-1] for states in read), read[-1][-1:]])


def sample_ids(encoder: Encoder) -> list[np.ndarray]:
    """Ordinary text, which shows how large an encoder's activations are."""
    texts = [text for language in LANGUAGES.values() for text in language.sample_texts]
    return [encoder.to_tokens([text.split()]).ids[: encoder.max_tokens] for text in texts]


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
    network, tokenizer, samples = _Layers(encoder, layers), encoder.to_tokens, sample_ids(encoder)
    prepare_for_export(encoder, lambda: [network(torch.from_numpy(ids)) for ids in samples])
    notes = {"max_tokens": encoder.max_tokens, "width": encoder.width}
    written = {"tokenizer": tokenizer.description, **{k: str(n) for k, n in notes.items()}}
    export(network, samples[:1], path, in_int8=True, notes=written)
