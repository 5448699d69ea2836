"""The encoder's layers just above the cached ones, which are trained with the ranker."""

from collections.abc import Callable
from itertools import accumulate, islice
from pathlib import Path

import torch
from torch import Tensor, nn

from corefweave.config import EncoderSettings, RankerSettings
from corefweave.encoders.backends import frozen_encoder
from corefweave.encoders.first_use import exported_once
from corefweave.encoders.hub import fingerprint
from corefweave.encoders.int8_backend import Int8Encoder, sample_ids
from corefweave.encoders.onnx_session import Session
from corefweave.encoders.torch_backend import Encoder
from corefweave.encoders.vectors import Vectors
from corefweave.errors import CorefweaveError
from corefweave.nn.devices import device, encoder_precision, pad, without_bfloat16
from corefweave.nn.hardware import on_device
from corefweave.nn.layers import span_means
from corefweave.nn.weights import load_weights
from corefweave.storage.files import file_digest
from corefweave.storage.fingerprints import source_digest

FILE, EXPORTED = "upper-layers.safetensors", "upper-layers.onnx"
WINDOW = 512  # tokens that attend to each other, in a passage that is longer

Layers = Callable[[Tensor], Tensor]  # from [tokens, width] to the same


class UpperLayers(nn.Module):
    def __init__(self, cached: EncoderSettings, settings: RankerSettings) -> None:
        super().__init__()
        self.encoder, self._first = Encoder(cached.name), cached.layers[-1]
        if not self.encoder.splittable:
            raise CorefweaveError(
                f"{cached.name} runs whole, so set ranker.trained_layers in place of upper_layers."
            )
        self.encoder.keep_lower(self._first + settings.upper_layers)
        self.encoder.unfreeze_top(self.encoder.depth - self._first, settings.adapter_rank)

    def forward(self, tokens: Tensor) -> Tensor:
        return self.read(tokens[None], None)[0]

    def read(self, states: Tensor, mask: Tensor | None) -> Tensor:
        """[windows, tokens, width], of which the `mask` shows what is no padding."""
        visible = None if mask is None else mask[:, None, None]
        with encoder_precision():
            for layer in self.encoder.model.encoder.layer[self._first :]:
                states = layer(states, visible)
        return states.float()


def word_vectors(vectors: Vectors, sentences: range, lower: int, upper: Layers) -> Tensor:
    """[words, layers, width] for a whole document: the `lower` cached layers, then the top one."""
    numbers, passages, spans, size = iter(sentences), [], [], 0
    for passage in vectors.passages(sentences):
        states = [vectors[number] for number in islice(numbers, len(passage))]
        inner = [state.tokens[1:-1] for state in states]
        starts = accumulate(map(len, inner), initial=size)
        spans += [state.words + start for state, start in zip(states, starts, strict=False)]
        passages.append(torch.cat([states[0].tokens[:1], *inner, states[0].tokens[-1:]]))
        size += len(passages[-1])
    cached = torch.cat(passages)[:, :lower].to(device()).float()
    windows = [w for rows in cached[:, -1].split([*map(len, passages)]) for w in rows.split(WINDOW)]
    if isinstance(upper, UpperLayers) and device().type == "cuda":  # which wants few, large calls
        padded, mask = pad(windows)
        top = upper.read(padded, mask)[mask]
    else:
        top = torch.cat([*map(upper, windows)])
    return span_means(torch.cat([cached, top[:, None]], dim=1), torch.cat(spans).to(device()))


def load_upper_layers(folder: Path, cached: EncoderSettings, settings: RankerSettings) -> Layers:
    """In int8 where the cached layers are. That export is made on first use."""
    if not isinstance(frozen_encoder(cached), Int8Encoder):
        return _merged(folder, cached, settings)
    code = source_digest("components/within/span_ranker/upper_layers.py")
    session = exported_once(
        f"the trained layers of {cached.name}",
        [file_digest(folder / FILE), fingerprint(cached.name), cached.layers[-1], code],
        lambda target: _export(folder, cached, settings, target / EXPORTED),
        lambda target: Session(target / EXPORTED),
    )
    return lambda tokens: torch.from_numpy(session(tokens.cpu().numpy())[0]).to(tokens)


def _merged(folder: Path, cached: EncoderSettings, settings: RankerSettings) -> UpperLayers:
    upper = load_weights(UpperLayers(cached, settings), folder / FILE)
    upper.encoder.merge_adapters()
    return upper


@torch.no_grad()
def _export(folder: Path, cached: EncoderSettings, settings: RankerSettings, path: Path) -> None:
    from corefweave.encoders.onnx_export import export, prepare_for_export  # slow to import

    with on_device("cpu"), without_bfloat16():
        upper = _merged(folder, cached, settings)
        encoder = upper.encoder
        samples = list(map(torch.from_numpy, sample_ids(encoder)))
        prepare_for_export(encoder, lambda: encoder(samples, [0]))
        export(upper, [torch.zeros(8, encoder.width).numpy()], path, in_int8=True)
