"""Training a ranker on what the corpora label."""

from collections.abc import Sequence

import torch
from torch import Tensor

from corefweave.components.within.head_ranker.labels import UNKNOWN
from corefweave.components.within.head_ranker.network import HeadRanker
from corefweave.components.within.head_ranker.training import losses
from corefweave.components.within.head_ranker.training.batches import Batches
from corefweave.components.within.head_ranker.training.examples import CHAIN, IS_HEAD, Example
from corefweave.config import HeadRankerSettings
from corefweave.nn.training import Run, fit
from corefweave.text.lang import Language


def train_head_ranker(
    examples: Sequence[Example],
    language: Language,
    settings: HeadRankerSettings,
    run: Run,
    *,
    name: str,
) -> HeadRanker:
    torch.manual_seed(run.seed)
    ranker = HeadRanker(settings)
    batches = Batches(examples, ranker.encoder.to_tokens, language, settings)

    def loss(number: int) -> Tensor:
        batch = batches.get(number)
        words, _ = ranker(batch.windows)
        grid = losses.grid_of(batch, batch.labels[:, CHAIN] != UNKNOWN)
        pairs = losses.pair_logits(ranker.pairs, words, batch.cues, batch.conventions, grid)
        total = (
            losses.head_loss(ranker, words, batch.labels[:, IS_HEAD])
            + losses.tag_loss(ranker, words, batch)
            + losses.chain_loss(pairs, batch, grid)
        )
        return total / (losses.HEADS_PER_WORD * settings.batch_size)

    fit(ranker, batches.deal, loss, settings, run, name=name)
    return ranker
