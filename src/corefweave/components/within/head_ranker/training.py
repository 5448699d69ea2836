"""Training a ranker on what the corpora label and, given a teacher, on all that it finds."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, pad

from corefweave.components.within.head_ranker.batches import Batch, Batches
from corefweave.components.within.head_ranker.examples import (
    CHAIN,
    IS_HEAD,
    POINTER_COLUMNS,
    TAG_COLUMNS,
    Example,
)
from corefweave.components.within.head_ranker.labels import UNKNOWN
from corefweave.components.within.head_ranker.network import HeadRanker, Heads, Tagged
from corefweave.components.within.head_ranker.renaming import Renamer
from corefweave.config import HeadRankerSettings
from corefweave.documents import KINDS
from corefweave.nn.training import Run, fit
from corefweave.text.lang import Language

HEADS_PER_WORD = 0.25  # in fully labelled text
GOLD_SHARE = 0.3  # of a student's loss; its teacher has the labels by heart, and more besides
TAG_WEIGHT = 0.25
NEVER = -1e4
ENTITY = KINDS.index("entity")


class _Verdict(NamedTuple):
    tagged: Tagged
    pairs: Tensor  # [texts, heads, heads]


class _Grid(NamedTuple):
    """The words that are taken for heads, and those of entities in a row for each text."""

    heads: Tensor
    words: Tensor  # [texts, heads]
    earlier: Tensor  # [texts, heads, heads]: whether both are real, and the column comes first


def train_head_ranker(
    examples: Sequence[Example],
    language: Language,
    settings: HeadRankerSettings,
    run: Run,
    *,
    name: str,
    pupil: HeadRanker | None = None,
    teacher: HeadRanker | None = None,
) -> HeadRanker:
    """A new ranker or, given a `pupil`, that one."""
    torch.manual_seed(run.seed)
    ranker = pupil or HeadRanker(settings)
    readers = [ranker, teacher] if teacher else [ranker]
    imitation = nn.ModuleList(
        nn.Linear(ranker.encoder.width, readers[-1].encoder.width) for _ in ("top", "lower")
    )
    batches = Batches(
        examples,
        [reader.encoder.to_tokens for reader in readers],
        Renamer(examples, language),
        language,
        settings,
        only_labelled=teacher is None,
    )
    scale = HEADS_PER_WORD * settings.batch_size

    def loss(number: int) -> Tensor:
        batch = batches.get(number)
        words, lower = ranker(batch.windows[0])
        logits = ranker.tagger.head_logits(words)
        is_entity = batch.labels[:, CHAIN] != UNKNOWN
        is_head = (batch.labels[:, CHAIN:] != UNKNOWN).any(1)
        if teacher is None:
            grid = _grid(batch, is_head, is_entity)
            return _gold_loss(batch, grid, logits, _judge(ranker, words, batch, grid)) / scale

        with torch.no_grad():
            their_words, their_lower = teacher(batch.windows[1])
            their_logits = teacher.tagger.head_logits(their_words)
            found = their_logits > -1
            grid = _grid(batch, is_head | found.any(1), is_entity | found[:, ENTITY])
            theirs = _judge(teacher, their_words, batch, grid)
        ours = _judge(ranker, words, batch, grid)
        total = (
            GOLD_SHARE * _gold_loss(batch, grid, logits, ours)
            + binary_cross_entropy_with_logits(logits, their_logits.sigmoid(), reduction="sum")
            + _taught_loss(batch, grid, ours, theirs)
            + _unlikeness(imitation[0](words), their_words)
            + _unlikeness(imitation[1](lower), their_lower)
        )
        return total / scale

    fit(nn.ModuleList([ranker, imitation]), batches.deal, loss, settings, run, name=name)
    return ranker


def _grid(batch: Batch, is_head: Tensor, is_entity: Tensor) -> _Grid:
    heads = is_entity.nonzero()[:, 0]
    counts = batch.text_of[heads].bincount(minlength=len(batch.conventions))
    real = torch.arange(max(int(counts.max()), 1), device=heads.device) < counts[:, None]
    words = torch.zeros_like(real, dtype=torch.long).masked_scatter(real, heads)
    return _Grid(is_head.nonzero()[:, 0], words, (real[:, :, None] & real[:, None]).tril(-1))


def _judge(ranker: HeadRanker, words: Tensor, batch: Batch, grid: _Grid) -> _Verdict:
    ranks = torch.arange(grid.words.shape[1], device=words.device).expand_as(grid.words)
    heads = Heads(nn.functional.embedding(grid.words, words), batch.cues[grid.words], ranks)
    tagged = ranker.tagger(words, batch.sentence_of, grid.heads)
    return _Verdict(tagged, ranker.pairs(heads, heads, batch.conventions))


def _gold_loss(batch: Batch, grid: _Grid, head_logits: Tensor, verdict: _Verdict) -> Tensor:
    is_head, labels = batch.labels[:, IS_HEAD], batch.labels[grid.heads]
    total = binary_cross_entropy_with_logits(
        head_logits, (is_head == 1).float(), (is_head != UNKNOWN).float(), reduction="sum"
    )
    wanted = *labels[:, TAG_COLUMNS].T, *labels[:, POINTER_COLUMNS].T
    for logits, classes in zip(_choices(verdict.tagged), wanted, strict=True):
        # A faulty annotation may point where no pointer can go.
        possible = logits.gather(1, classes.clamp(min=0)[:, None])[:, 0] > NEVER / 2
        classes = classes.where(possible, UNKNOWN)
        total = total + TAG_WEIGHT * cross_entropy(logits, classes, reduction="sum")

    chains = batch.labels[:, CHAIN][grid.words]
    known = grid.earlier & (chains != UNKNOWN)[:, :, None] & (chains != UNKNOWN)[:, None]
    linked = known & (chains[:, :, None] == chains[:, None])
    logits = _with_no_antecedent(verdict.pairs, known)
    right = torch.cat([~linked.any(2, keepdim=True), linked], dim=2)
    marginal = logits.logsumexp(2) - logits.masked_fill(~right, NEVER).logsumexp(2)
    # Where a text labels little, as GAP's do, that little was chosen for being hard.
    density = (known.any(2).sum(1) + 1) / batch.text_of.bincount()
    weights = (HEADS_PER_WORD / density).sqrt().clamp(1, 3)[:, None]
    return total + (weights * (marginal + _pair_loss(verdict.pairs, linked.float(), known))).sum()


def _taught_loss(batch: Batch, grid: _Grid, ours: _Verdict, theirs: _Verdict) -> Tensor:
    tags = sum(
        cross_entropy(mine, taught.softmax(1), reduction="sum")
        for mine, taught in zip(_choices(ours.tagged), _choices(theirs.tagged), strict=True)
    )
    mine, taught = (_with_no_antecedent(output.pairs, grid.earlier) for output in (ours, theirs))
    ranking = (taught.softmax(2) * (taught.log_softmax(2) - mine.log_softmax(2))).sum(2)
    links = ranking + _pair_loss(ours.pairs, theirs.pairs.sigmoid(), grid.earlier)
    return TAG_WEIGHT * tags + ((1 + 2 * batch.is_pronoun[grid.words]) * links).sum()


def _unlikeness(ours: Tensor, theirs: Tensor) -> Tensor:
    """A few of the teacher's dimensions dwarf the rest, so each is standardised."""
    theirs = (theirs - theirs.mean(0)) / (theirs.std(0, correction=0) + 1e-3)
    return (1 - torch.cosine_similarity(ours.float(), theirs)).sum()


def _choices(tagged: Tagged) -> list[Tensor]:
    return [*tagged.tags, *tagged.pointers.unbind(1)]


def _with_no_antecedent(logits: Tensor, allowed: Tensor) -> Tensor:
    return pad(logits.masked_fill(~allowed, NEVER), (1, 0))


def _pair_loss(logits: Tensor, wanted: Tensor, allowed: Tensor) -> Tensor:
    """[texts, heads]. Makes each logit a verdict on its pair, so that chains can be compared."""
    losses = binary_cross_entropy_with_logits(logits, wanted, allowed.float(), reduction="none")
    return losses.sum(2) / (1 + (wanted * allowed).sum(2))
