"""Training the cheap scorer of mention pairs, on folds of the subtopics."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from corefweave.components.linking.features import Features
from corefweave.components.linking.table import LEAST_LOGIT, are_linked, block_pairs
from corefweave.components.linking.training import Design, TrainingBlock, train_rounds
from corefweave.components.pairs.features import block_features
from corefweave.components.pairs.scorer import Scorer, places_of
from corefweave.config import ScorerSettings
from corefweave.encoders.vectors import Vectors
from corefweave.errors import CorefweaveError
from corefweave.nn.training import Run
from corefweave.storage.progress import progress
from corefweave.text.collection import Block, Collection

DESIGN = Design("gelu", LEAST_LOGIT, shared_word="lemmas")


class Sample(NamedTuple):
    collection: Collection
    block: Block
    features: Features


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
    blocks = [training_block(*sample, fold) for sample, fold in zip(samples, folds, strict=True)]
    return Scorer(train_rounds(blocks, DESIGN, settings, run, name))


def out_of_fold(samples: Sequence[Sample], scorer: Scorer) -> list[pd.DataFrame]:
    """Each training block's first scores, from the network that never saw it."""
    first = scorer.rounds.first
    folds = _folds(samples, len(first.folds))
    return [
        block_pairs(collection, block, features.ends, first.logits(features, fold))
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


def training_block(
    collection: Collection, block: Block, features: Features, fold: int
) -> TrainingBlock:
    """A detected mention has no chain: it shapes the features, but its own pairs teach nothing."""
    linked = are_linked(collection, np.array(block.mentions)[features.ends])
    has_chain = pd.notna(np.array(collection.gold_chains(), dtype=object)[block.mentions])
    labels = np.where(has_chain[features.ends].all(1), linked, -1)
    return TrainingBlock(features, places_of(collection, block), labels, fold)
