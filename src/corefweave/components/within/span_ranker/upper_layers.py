"""The encoder's layers just above the cached ones, which are trained with the ranker."""

from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate, islice
from pathlib import Path

import torch
from torch import Tensor, nn

from corefweave.config import EncoderSettings, RankerSettings
from corefweave.encoders.backends import frozen_encoder
from corefweave.encoders.hub import fingerprint
from corefweave.encoders.int8_backend import Int8Encoder
from corefweave.encoders.onnx_session import Session
from corefweave.encoders.torch_backend import Encoder
from corefweave.encoders.vectors import Vectors
from corefweave.errors import CorefweaveError
from corefweave.nn.devices import device, encoder_precision, without_bfloat16
from corefweave.nn.hardware import on_device
from corefweave.nn.layers import span_means
from corefweave.nn.weights import load_weights
from corefweave.storage.cache import writable_cache
from corefweave.storage.files import digest, file_digest
from corefweave.storage.fingerprints import source_digest
from corefweave.storage.memo import mark_as_used
from corefweave.storage.progress import log
from corefweave.text.lang import LANGUAGES

FILE = "upper-layers.safetensors"
WINDOW = 512  # tokens that attend to each other, in a passage that is longer
EXPORTING_CODE = "encoders", "components/within/span_ranker/upper_layers.py"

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
        states = tokens[None]
        with encoder_precision():
            for layer in self.encoder.model.encoder.layer[self._first :]:
                states = layer(states)
        return states[0].float()


def word_vectors(vectors: Vectors, sentences: range, upper: Layers) -> Tensor:
    """[words, layers, width] for a whole document: the cached layers, then the top one."""
    numbers, words = iter(sentences), []
    for passage in vectors.passages(sentences):
        states = [vectors[number] for number in islice(numbers, len(passage))]
        inner = [state.tokens[1:-1] for state in states]
        cached = torch.cat([states[0].tokens[:1], *inner, states[0].tokens[-1:]])
        cached = cached.to(device()).float()
        top = torch.cat([upper(window) for window in cached[:, -1].split(WINDOW)])
        starts = accumulate(map(len, inner), initial=0)
        spans = torch.cat([s.words + start for s, start in zip(states, starts, strict=False)])
        words.append(span_means(torch.cat([cached, top[:, None]], dim=1), spans.to(device())))
    return torch.cat(words)


def load_upper_layers(folder: Path, cached: EncoderSettings, settings: RankerSettings) -> Layers:
    """In int8 where the cached layers are. That export is made on first use."""
    if not isinstance(frozen_encoder(cached), Int8Encoder):
        return _merged(folder, cached, settings)
    made_from = [file_digest(folder / FILE), fingerprint(cached.name), cached.layers[-1]]
    key = digest([*made_from, source_digest(*EXPORTING_CODE)])
    path = writable_cache() / "vectors" / "int8" / f"{key}.onnx"
    with suppress(CorefweaveError):  # absent, evicted or damaged
        return _exported(path)
    log.info("Exporting the trained layers of %s to int8, which is done once.", cached.name)
    with on_device("cpu"), without_bfloat16():
        _export(_merged(folder, cached, settings), path)
    return _exported(path)


def _merged(folder: Path, cached: EncoderSettings, settings: RankerSettings) -> UpperLayers:
    upper = load_weights(UpperLayers(cached, settings), folder / FILE)
    upper.encoder.merge_adapters()
    return upper


def _exported(path: Path) -> Layers:
    mark_as_used(path)
    session = Session(path)
    return lambda tokens: torch.from_numpy(session(tokens.cpu().numpy())[0]).to(tokens)


@torch.no_grad()
def _export(upper: UpperLayers, path: Path) -> None:
    from corefweave.encoders.onnx_export import export, prepare_for_export  # slow to import

    encoder = upper.encoder
    texts = [text for language in LANGUAGES.values() for text in language.sample_texts]
    samples = [tokens.ids for tokens in encoder.tokenize([[text.split()] for text in texts])]
    prepare_for_export(encoder, lambda: encoder(samples, [0]))
    export(upper, [torch.zeros(8, encoder.width).numpy()], path, in_int8=True)
