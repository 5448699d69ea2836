"""Training a small ranker to say what a large one says, on labelled and unlabelled text.

The teacher read the texts as they are. The pupil reads variants, whose words keep their verdicts.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from corefweave.components.vectors import SCALE_BYTES
from corefweave.components.within.head_ranker.labels import UNKNOWN
from corefweave.components.within.head_ranker.network import HeadRanker, PairScorer, WindowBatch
from corefweave.components.within.head_ranker.reading import ENTITY
from corefweave.components.within.head_ranker.training import losses
from corefweave.components.within.head_ranker.training.batches import Batch, Batches
from corefweave.components.within.head_ranker.training.examples import CHAIN, IS_HEAD, NEW, Example
from corefweave.components.within.head_ranker.training.verdicts import Verdicts, with_verdicts
from corefweave.config import HeadRankerSettings
from corefweave.nn.devices import device
from corefweave.nn.training import Run, fit
from corefweave.text.lang import Language

GOLD_SHARE = 0.5  # of the loss on chains; the teacher has those labels by heart, and more besides
LEAST_CHANCE = 0.25  # of a word that is ranked as an entity's head
PRONOUN_WEIGHT = 3
IMITATION_WEIGHT = 1.0


class Teacher(NamedTuple):
    verdicts: Verdicts
    pairs: PairScorer  # which scores any two words from their vectors in the top layer


def teach_head_ranker(
    pupil: HeadRanker,
    teacher: Teacher,
    examples: Sequence[Example],
    language: Language,
    settings: HeadRankerSettings,
    run: Run,
) -> None:
    verdicts = teacher.verdicts
    examples = [with_verdicts(example, verdicts) for example in examples]
    batches = Batches(examples, pupil.encoder.to_tokens, language, settings)
    torch.manual_seed(run.seed)
    their_logits, tops, lowers, their_cues = (
        torch.from_numpy(rows).to(device())
        for rows in (verdicts.logits, verdicts.top, verdicts.lower, verdicts.cues)
    )
    imitations = nn.ModuleList(_Imitation(pupil.encoder.width, rows) for rows in (tops, lowers))
    mask = pupil.encoder.tokenizer.mask_token_id or 0

    def loss(number: int) -> Tensor:
        batch = batches.get(number)
        top, lower = pupil(masked(batch.windows, mask, settings.masked_share))
        origins, is_old = batch.origins, batch.origins != NEW
        their_top, their_lower = _unpacked(tops[origins]), _unpacked(lowers[origins])
        is_head = batch.labels[:, IS_HEAD]
        chances = their_logits[origins].sigmoid().where(is_head == UNKNOWN, is_head)
        is_entity = (chances[:, ENTITY] > LEAST_CHANCE) | (batch.labels[:, CHAIN] != UNKNOWN)
        grid = losses.grid_of(batch, is_entity)
        pairs = losses.pair_logits(pupil.pairs, top, batch.cues, batch.conventions, grid)
        with torch.no_grad():
            cues = their_cues[origins]
            theirs = losses.pair_logits(teacher.pairs, their_top, cues, batch.conventions, grid)
        total = (
            losses.head_loss(pupil, top, chances)
            + losses.tag_loss(pupil, top, batch)
            + GOLD_SHARE * losses.chain_loss(pairs, batch, grid)
            + _taught_chain_loss(pairs, theirs, batch, grid)
            + IMITATION_WEIGHT * (imitations[0](top, their_top) * is_old).sum()
            + IMITATION_WEIGHT * (imitations[1](lower, their_lower) * is_old).sum()
        )
        return total / (losses.HEADS_PER_WORD * settings.batch_size)

    fit(nn.ModuleList([pupil, imitations]), batches.deal, loss, settings, run, name="taught")


def masked(windows: WindowBatch, mask: int, share: float) -> WindowBatch:
    """Hidden tokens must be told from their context, so the texts bear many more epochs. Each
    window has a share of its own, so that some are nearly whole, as users' are."""
    ids = windows.ids
    shares = 2 * share * torch.rand(len(ids), 1, device=ids.device)
    is_hidden = (torch.rand(ids.shape, device=ids.device) < shares) & (windows.marks > 0)
    return windows._replace(ids=ids.masked_fill(is_hidden, mask))


def _unpacked(rows: Tensor) -> Tensor:
    return rows[:, :-SCALE_BYTES] * rows[:, -SCALE_BYTES:].contiguous().view(torch.float32)


def _taught_chain_loss(ours: Tensor, theirs: Tensor, batch: Batch, grid: losses.Grid) -> Tensor:
    mine, taught = (losses.with_no_antecedent(pairs, grid.earlier) for pairs in (ours, theirs))
    ranking = (taught.softmax(2) * (taught.log_softmax(2) - mine.log_softmax(2))).sum(2)
    links = ranking + losses.verdict_loss(ours, theirs.sigmoid(), grid.earlier)
    return (torch.where(batch.is_pronoun[grid.words], PRONOUN_WEIGHT, 1) * links).sum()


class _Imitation(nn.Module):
    """How far a linear map of the pupil's vectors is from the teacher's. A few of the teacher's
    dimensions dwarf the rest, so each is standardised."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, width: int, rows: Tensor) -> None:
        super().__init__()
        sample = _unpacked(rows[:: len(rows) // 20_000 + 1])
        self.register_buffer("mean", sample.mean(0))
        self.register_buffer("deviation", sample.std(0) + 1e-3)
        self.map = nn.Linear(width, sample.shape[1])

    def forward(self, ours: Tensor, theirs: Tensor) -> Tensor:
        theirs = (theirs - self.mean) / self.deviation
        return 1 - torch.cosine_similarity(self.map(ours).float(), theirs)
