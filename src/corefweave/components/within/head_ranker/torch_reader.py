"""A ranker in torch: for a GPU, and wherever a model has no int8 export."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from corefweave.components.within.head_ranker.network import HeadRanker
from corefweave.components.within.head_ranker.passes import PairPass, WindowPass
from corefweave.config import Effort, HeadRankerSettings
from corefweave.encoders.hub import fingerprint
from corefweave.nn.devices import device, encoder_dtype
from corefweave.nn.parallel import in_parallel
from corefweave.nn.weights import load_weights
from corefweave.storage.files import digest, file_digest


def load_ranker(folder: Path, effort: Effort, settings: HeadRankerSettings) -> HeadRanker:
    ranker = load_weights(HeadRanker(settings), folder / f"ranker-{effort}.safetensors")
    ranker.encoder.merge_adapters()
    return ranker


class TorchReader:
    """A `Reader`."""

    map = staticmethod(in_parallel)

    def __init__(self, folder: Path, effort: Effort, settings: HeadRankerSettings) -> None:
        self.ranker = load_ranker(folder, effort, settings)
        self.tokenizer = self.ranker.encoder.to_tokens
        weights = file_digest(folder / f"ranker-{effort}.safetensors")
        self.key = digest([weights, fingerprint(settings.encoder), device().type, encoder_dtype()])

    def read_window(self, *arrays: np.ndarray) -> Sequence[np.ndarray]:
        return _run(WindowPass(self.ranker), arrays)

    def score_pairs(self, *arrays: np.ndarray) -> Sequence[np.ndarray]:
        return _run(PairPass(self.ranker.pairs), arrays)


@torch.no_grad()
def _run(module: torch.nn.Module, arrays: Sequence[np.ndarray]) -> list[np.ndarray]:
    outputs = module(*(torch.from_numpy(array).to(device()) for array in arrays))
    return [output.cpu().numpy() for output in outputs]
