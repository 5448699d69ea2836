"""Training the cheap scorer's two rounds, on folds of the subtopics."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from corefweave.components.pairs.features import Features, block_features
from corefweave.components.pairs.scorer import PairNetwork, Round, Scorer, second_features
from corefweave.components.pairs.table import are_linked, block_pairs, training_weights
from corefweave.config import ScorerSettings
from corefweave.encoders.vectors import Vectors
from corefweave.errors import CorefweaveError
from corefweave.nn.devices import device
from corefweave.nn.training import Run, fit, shuffled_batches
from corefweave.storage.progress import progress
from corefweave.text.collection import Block, Collection

RUN_LENGTH = 128  # pairs are shuffled in runs, which share mentions and so cost less
EASY_SHARE = 0.25  # of the unlinked pairs with no word in common, this share is trained on


class Sample(NamedTuple):
    collection: Collection
    block: Block
    features: Features


class _Lesson(NamedTuple):
    features: Features
    linked: Tensor
    weights: Tensor
    folds: Tensor  # like the two above, one per pair


def make_samples(
    collection: Collection, blocks: Sequence[Block], encodings: Sequence[Vectors]
) -> list[Sample]:
    return [
        Sample(collection, block, block_features(collection, block, encodings))
        for block in progress(blocks, "Pair features")
    ]


def train_scorer(
    samples: Sequence[Sample], settings: ScorerSettings, run: Run, *, name: str
) -> Scorer:
    folds = _folds(samples, settings.folds)
    torch.manual_seed(run.seed)

    lessons = [_lesson(*sample, fold) for sample, fold in zip(samples, folds, strict=True)]
    first = _train_round([_thinned(lesson) for lesson in lessons], settings, run, f"{name}-first")
    tables = out_of_fold(samples, first)
    lessons = [
        _lesson(collection, block, second_features(collection, block, pairs), fold)
        for (collection, block, _), pairs, fold in zip(samples, tables, folds, strict=True)
    ]
    return Scorer(first, _train_round(lessons, settings, run, f"{name}-second"))


def out_of_fold(samples: Sequence[Sample], first: Round) -> list[pd.DataFrame]:
    """Each training block's first scores, from the network that never saw it."""
    folds = _folds(samples, len(first))
    return [
        block_pairs(collection, block, features.ends.numpy(), first.logits(features, fold))
        for (collection, block, features), fold in zip(samples, folds, strict=True)
    ]


def _folds(samples: Sequence[Sample], count: int) -> list[int]:
    subtopics = {sample.block.subtopic for sample in samples if _has_pairs(*sample[:2])}
    return _dealt([sample.block for sample in samples], sorted(subtopics), count)


def block_folds(collection: Collection, blocks: Sequence[Block], count: int) -> dict[int, int]:
    """The fold that each training block was held out of, by its number."""
    subtopics = sorted({block.subtopic for block in blocks if _has_pairs(collection, block)})
    return dict(zip((b.number for b in blocks), _dealt(blocks, subtopics, count), strict=True))


def _has_pairs(collection: Collection, block: Block) -> bool:
    return len(block.mentions) > len({collection.mentions[n].kind for n in block.mentions})


def _dealt(blocks: Sequence[Block], subtopics: Sequence[int], count: int) -> list[int]:
    if len(subtopics) < count:
        raise CorefweaveError(
            f"The train split has {len(subtopics)} subtopics with mention pairs, fewer than "
            f"scorer.folds ({count}). Lower that, or add documents on other stories."
        )
    return [int(np.searchsorted(subtopics, block.subtopic)) % count for block in blocks]


def _lesson(collection: Collection, block: Block, features: Features, fold: int) -> _Lesson:
    index = features.ends.numpy()
    linked = are_linked(collection, np.array(block.mentions)[index])
    # A detected mention has no chain: it shapes the features, but its own pairs teach nothing.
    has_chain = pd.notna(np.array(collection.gold_chains(), dtype=object)[block.mentions])
    weights = training_weights(index, linked) * has_chain[index].all(1)
    folds = torch.full((len(index),), fold)
    return _Lesson(features, torch.from_numpy(linked).float(), torch.from_numpy(weights), folds)


def _thinned(lesson: _Lesson) -> _Lesson:
    easy = (lesson.linked == 0) & ~lesson.features.share_a_lemma()
    sampled = (torch.rand(len(easy)) < EASY_SHARE) / EASY_SHARE
    return lesson._replace(weights=lesson.weights * torch.where(easy, sampled, 1))


def _joined(lessons: Sequence[_Lesson]) -> _Lesson:
    """The blocks' lessons as one, on the device, without the pairs of no weight."""
    parts, start = [], 0
    for (ends, pairs, mentions, vectors, _), linked, weights, folds in lessons:
        kept = weights > 0
        labels = linked[kept], weights[kept], folds[kept]
        parts.append((ends[kept] + start, pairs[kept], mentions, vectors, *labels))
        start += len(mentions)
    ends, pairs, mentions, vectors, linked, weights, folds = (
        torch.cat(column).to(device()) for column in zip(*parts, strict=True)
    )
    return _Lesson(
        Features(ends, pairs, mentions, vectors), linked, weights / weights.mean(), folds
    )


def _train_round(
    lessons: Sequence[_Lesson], settings: ScorerSettings, run: Run, name: str
) -> Round:
    lesson = _joined(lessons)
    _, pairs, mentions, vectors, _ = lesson.features
    torch.manual_seed(run.seed)
    networks = Round(pairs.shape[1], mentions.shape[1], vectors.shape[1], settings)
    for fold, network in enumerate(networks):
        assert isinstance(network, PairNetwork)
        _train_network(network, lesson, fold, settings, run, f"{name}-{fold + 1}")
    return networks


def _train_network(
    network: PairNetwork,
    lesson: _Lesson,
    held_out: int,
    settings: ScorerSettings,
    run: Run,
    name: str,
) -> None:
    features, linked, weights, folds = lesson
    network.pair_scale.fit(features.pairs)
    network.mention_scale.fit(features.mentions)
    runs = (folds != held_out).nonzero()[:, 0].split(min(RUN_LENGTH, settings.batch_size))

    def batches(rng: np.random.Generator) -> list[Tensor]:
        groups = shuffled_batches(len(runs), max(settings.batch_size // RUN_LENGTH, 1), rng)
        return [torch.cat([runs[index] for index in group]) for group in groups]

    def loss(rows: Tensor) -> Tensor:
        logits = network(features, rows)
        return nn.functional.binary_cross_entropy_with_logits(logits, linked[rows], weights[rows])

    fit(network, batches, loss, settings, run, name=name)
