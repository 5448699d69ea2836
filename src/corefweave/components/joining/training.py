"""Training the joiner, on gold chains that are torn into pieces."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from corefweave.components.joining.joiner import Joiner, chain_profiles, profile_features
from corefweave.config import TrainingSettings
from corefweave.documents import KINDS
from corefweave.encoders.vectors import Vectors
from corefweave.nn.devices import device
from corefweave.nn.training import Run, dealer, fit
from corefweave.text.collection import Block, Collection

PIECES = (2, 3, 5)  # to make examples, each training block is dealt into this many


def train_joiner(
    collection: Collection,
    vectors: Vectors,
    blocks: Sequence[Block],
    settings: TrainingSettings,
    run: Run,
) -> Joiner:
    examples = zip(*_examples(collection, vectors, blocks, run.seed), strict=True)
    features, linked, kinds = (torch.cat(column).to(device()) for column in examples)
    torch.manual_seed(run.seed)
    joiner = Joiner()

    def loss(rows: np.ndarray) -> Tensor:
        logits = joiner.logits(features[rows]).gather(1, kinds[rows, None])[:, 0].float()
        return nn.functional.binary_cross_entropy_with_logits(logits, linked[rows])

    batches = dealer(len(linked), settings.batch_size)
    fit(joiner, batches, loss, settings, run, name="joiner")
    return joiner


def _examples(
    collection: Collection, vectors: Vectors, blocks: Sequence[Block], seed: int
) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    """Gold chains, torn by dealing a block's documents into pieces."""
    rng = np.random.default_rng(seed)
    gold = pd.factorize(np.array(collection.gold_chains(), dtype=object))[0]
    for block, kind, count in ((b, k, n) for b in blocks for k in KINDS for n in PIECES):
        mentions = np.array([m for m in block.mentions if collection.mentions[m].kind == kind])
        if not len(mentions):
            continue
        documents = pd.factorize(np.array([collection.mentions[m].document for m in mentions]))[0]
        pieces = rng.permutation(documents.max() + 1)[documents] % count
        torn, chains = np.unique(gold[mentions] * count + pieces, return_inverse=True)
        first, second = np.nonzero((torn % count)[:, None] < torn % count)
        tables = profile_features(chain_profiles(collection, vectors, mentions, chains))
        yield (
            torch.stack([table[first, second] for table in tables], dim=1),
            torch.from_numpy(torn[first] // count == torn[second] // count).float(),
            torch.full((len(first),), KINDS.index(kind)),
        )
