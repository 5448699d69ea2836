"""Training a pair scorer's two rounds, on folds of the stories."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from corefweave.components.linking.features import Features, stacked
from corefweave.components.linking.network import PairNetwork
from corefweave.components.linking.scorer import Activation, Round, Rounds, Weights
from corefweave.components.linking.second_round import Places, second_columns
from corefweave.components.linking.table import training_weights
from corefweave.config import ScorerSettings
from corefweave.nn.devices import device
from corefweave.nn.training import Run, fit, shuffled_batches

RUN_LENGTH = 128  # pairs are shuffled in runs, which share items and so cost less
EASY_SHARE = 0.25  # of the unlinked pairs with no word in common, this share is trained on


class TrainingBlock(NamedTuple):
    features: Features
    places: Places
    linked: np.ndarray  # [pairs]: 1, 0, or -1 where that is not known
    fold: int


class Design(NamedTuple):
    """What a linker asks of its scorer."""

    activation: Activation
    least_logit: float  # of a pair that reaches the second round
    shared_word: str  # the column that is 0 where a pair has no word in common


def train_rounds(
    blocks: Sequence[TrainingBlock], design: Design, settings: ScorerSettings, run: Run, name: str
) -> Rounds:
    """The second round learns from first scores that are out of fold."""
    rng = np.random.default_rng(run.seed)

    def thinned(block: TrainingBlock) -> np.ndarray:
        is_easy = (block.linked == 0) & (block.features.pairs[design.shared_word] == 0)
        sampled = (rng.random(len(is_easy)) < EASY_SHARE) / EASY_SHARE
        return _weights(block) * np.where(is_easy, sampled, 1)

    def again(block: TrainingBlock) -> TrainingBlock:
        logits = first.logits(block.features, block.fold)
        kept = logits > design.least_logit
        ends, _, items, vectors = block.features
        pairs = second_columns(block.places, ends[kept], logits[kept])
        features = Features(ends[kept], pairs, items, vectors[:, :0])
        return block._replace(features=features, linked=block.linked[kept])

    how = design.activation, settings, run
    first = train_round(blocks, list(map(thinned, blocks)), *how, f"{name}-first")
    blocks = list(map(again, blocks))
    return Rounds(first, train_round(blocks, list(map(_weights, blocks)), *how, f"{name}-second"))


def _weights(block: TrainingBlock) -> np.ndarray:
    return training_weights(block.features.ends, block.linked == 1) * (block.linked >= 0)


def train_round(
    blocks: Sequence[TrainingBlock],
    weights: Sequence[np.ndarray],
    activation: Activation,
    settings: ScorerSettings,
    run: Run,
    name: str,
) -> Round:
    names = [*blocks[0].features.pairs], [*blocks[0].features.items]
    parts, start = [], 0
    for (features, _, linked, fold), of_block in zip(blocks, weights, strict=True):
        kept, items = of_block > 0, stacked(features.items, names[1])
        inputs = features.ends[kept] + start, stacked(features.pairs, names[0])[kept]
        labels = linked[kept], of_block[kept], np.full(kept.sum(), fold)
        parts.append((*inputs, items, features.vectors, *labels))
        start += len(items)
    tables = [
        torch.from_numpy(np.concatenate(arrays)).to(device()) for arrays in zip(*parts, strict=True)
    ]
    folds = [
        _train_network(tables, fold, activation, settings, run, f"{name}-{fold + 1}")
        for fold in range(settings.folds)
    ]
    return Round.of(Round(folds, activation, *names).arrays())  # rounded as it will be stored


def _train_network(
    tables: Sequence[Tensor],
    held_out: int,
    activation: Activation,
    settings: ScorerSettings,
    run: Run,
    name: str,
) -> Weights:
    ends, pairs, items, vectors, linked, weights, folds = tables
    torch.manual_seed(run.seed + held_out)
    network = PairNetwork(pairs.shape[1], items.shape[1], vectors.shape[1], settings, activation)
    network.pair_scale.fit(pairs)
    network.item_scale.fit(items)
    linked, weights = linked.float(), (weights / weights.mean()).float()
    runs = (folds != held_out).nonzero()[:, 0].split(min(RUN_LENGTH, settings.batch_size))

    def batches(rng: np.random.Generator) -> list[Tensor]:
        groups = shuffled_batches(len(runs), max(settings.batch_size // RUN_LENGTH, 1), rng)
        return [torch.cat([runs[index] for index in group]) for group in groups]

    def loss(rows: Tensor) -> Tensor:
        logits = network(ends[rows], pairs[rows], items, vectors)
        return nn.functional.binary_cross_entropy_with_logits(logits, linked[rows], weights[rows])

    fit(network, batches, loss, settings, run, name=name)
    return {key: tensor.cpu().numpy() for key, tensor in network.state_dict().items()}
