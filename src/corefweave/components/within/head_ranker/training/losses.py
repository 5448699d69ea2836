"""What a ranker says of a batch, and how far that is from the labels."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, embedding, pad

from corefweave.components.within.head_ranker.labels import UNKNOWN
from corefweave.components.within.head_ranker.network import HeadRanker, Heads, PairScorer
from corefweave.components.within.head_ranker.training.batches import Batch
from corefweave.components.within.head_ranker.training.examples import (
    CHAIN,
    POINTER_COLUMNS,
    TAG_COLUMNS,
)

HEADS_PER_WORD = 0.25  # in fully labelled text
TAG_WEIGHT = 0.25
NEVER = -1e4


class Grid(NamedTuple):
    """The heads of entities, in a row for each text."""

    words: Tensor  # [texts, heads]
    earlier: Tensor  # [texts, heads, heads]: whether both are real, and the column comes first


def grid_of(batch: Batch, is_entity: Tensor) -> Grid:
    heads = is_entity.nonzero()[:, 0]
    counts = batch.text_of[heads].bincount(minlength=len(batch.conventions))
    real = torch.arange(max(int(counts.max()), 1), device=heads.device) < counts[:, None]
    words = torch.zeros_like(real, dtype=torch.long).masked_scatter(real, heads)
    return Grid(words, (real[:, :, None] & real[:, None]).tril(-1))


def pair_logits(
    scorer: PairScorer, words: Tensor, cues: Tensor, conventions: Tensor, grid: Grid
) -> Tensor:
    """[texts, heads, heads]."""
    ranks = torch.arange(grid.words.shape[1], device=words.device).expand_as(grid.words)
    heads = Heads(embedding(grid.words, words), cues[grid.words], ranks)
    return scorer(heads, heads, conventions)


def head_loss(ranker: HeadRanker, words: Tensor, wanted: Tensor) -> Tensor:
    """`wanted` is [words, KINDS]: a chance, or UNKNOWN."""
    logits, is_known = ranker.tagger.head_logits(words), wanted != UNKNOWN
    return binary_cross_entropy_with_logits(
        logits, wanted.float() * is_known, is_known.float(), reduction="sum"
    )


def tag_loss(ranker: HeadRanker, words: Tensor, batch: Batch) -> Tensor:
    heads = (batch.labels[:, TAG_COLUMNS.start :] != UNKNOWN).any(1).nonzero()[:, 0]
    tagged, labels = ranker.tagger(words, batch.sentence_of, heads), batch.labels[heads]
    wanted = *labels[:, TAG_COLUMNS].T, *labels[:, POINTER_COLUMNS].T
    total = words.new_zeros(())
    for logits, classes in zip([*tagged.tags, *tagged.pointers.unbind(1)], wanted, strict=True):
        # A faulty annotation may point where no pointer can go.
        possible = logits.gather(1, classes.clamp(min=0)[:, None])[:, 0] > NEVER / 2
        total = total + cross_entropy(logits, classes.where(possible, UNKNOWN), reduction="sum")
    return TAG_WEIGHT * total


def chain_loss(pairs: Tensor, batch: Batch, grid: Grid) -> Tensor:
    chains = batch.labels[:, CHAIN][grid.words]
    known = grid.earlier & (chains != UNKNOWN)[:, :, None] & (chains != UNKNOWN)[:, None]
    linked = known & (chains[:, :, None] == chains[:, None])
    logits = with_no_antecedent(pairs, known)
    right = torch.cat([~linked.any(2, keepdim=True), linked], dim=2)
    marginal = logits.logsumexp(2) - logits.masked_fill(~right, NEVER).logsumexp(2)
    # Where a text labels little, as GAP's do, that little was chosen for being hard.
    density = (known.any(2).sum(1) + 1) / batch.text_of.bincount()
    weights = (HEADS_PER_WORD / density).sqrt().clamp(1, 3)[:, None]
    return (weights * (marginal + verdict_loss(pairs, linked.float(), known))).sum()


def with_no_antecedent(logits: Tensor, allowed: Tensor) -> Tensor:
    return pad(logits.masked_fill(~allowed, NEVER), (1, 0))


def verdict_loss(logits: Tensor, wanted: Tensor, allowed: Tensor) -> Tensor:
    """[texts, heads]. Makes each logit a verdict on its pair, so that chains can be compared."""
    losses = binary_cross_entropy_with_logits(logits, wanted, allowed.float(), reduction="none")
    return losses.sum(2) / (1 + (wanted * allowed).sum(2))
