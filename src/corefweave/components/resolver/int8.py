"""A trained resolver's encoder in int8, for a CPU."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from corefweave.encoders.first_use import exported_once
from corefweave.encoders.hub import fingerprint
from corefweave.encoders.int8_backend import read_in_windows, sample_ids
from corefweave.encoders.onnx_session import Session
from corefweave.encoders.torch_backend import Encoder
from corefweave.nn.threads import in_threads
from corefweave.storage.files import file_digest
from corefweave.storage.fingerprints import source_digest

FILE = "resolver.onnx"


class Int8Layers:
    """The `encoder`, whose adapters are merged, is of no use afterwards."""

    def __init__(self, encoder: Encoder, marks: Tensor, weights: Path) -> None:
        code = source_digest("components/resolver/int8.py")
        self._max_tokens = encoder.max_tokens
        self._session = exported_once(
            f"the resolver's {encoder.name}",
            [file_digest(weights), fingerprint(encoder.name), code],
            lambda folder: _export(encoder, marks, folder / FILE),
            lambda folder: Session(folder / FILE),
        )

    def __call__(self, ids: Sequence[Tensor], flags: Sequence[Tensor]) -> list[Tensor]:
        """[tokens, width] for each text."""

        def read(number: int) -> Tensor:
            inputs = ids[number].numpy(), flags[number].float().numpy()
            return torch.from_numpy(read_in_windows(self._session, self._max_tokens, *inputs))

        return list(in_threads(read, range(len(ids)), "Reading", torch.get_num_threads()))


class _Marked(nn.Module):
    def __init__(self, encoder: Encoder, marks: Tensor) -> None:
        super().__init__()
        self.model, self.marks = encoder.model, marks

    def forward(self, ids: Tensor, flags: Tensor) -> Tensor:
        embedded = self.model.get_input_embeddings()(ids) + flags @ self.marks
        return self.model(inputs_embeds=embedded[None]).last_hidden_state[0]


def _export(encoder: Encoder, marks: Tensor, path: Path) -> None:
    from corefweave.encoders.onnx_export import export, prepare_for_export  # slow to import

    network = _Marked(encoder, marks)
    samples = [(ids, np.zeros((len(ids), len(marks)), np.float32)) for ids in sample_ids(encoder)]
    prepare_for_export(encoder, lambda: [network(*map(torch.from_numpy, s)) for s in samples])
    export(network, samples[0], path, in_int8=True)
