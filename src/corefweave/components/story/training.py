"""Training the story linker's two rounds for one kind, on folds of the stories."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from corefweave.components.story.features import Features, first_features, second_features
from corefweave.components.story.items import Item
from corefweave.components.story.scorer import LEAST_LOGIT, Weights, mean_logits
from corefweave.config import ScorerSettings
from corefweave.nn.devices import device
from corefweave.nn.layers import Standardise
from corefweave.nn.training import Run, fit, shuffled_batches
from corefweave.storage.progress import progress
from corefweave.text.collection import Collection

EASY_SHARE = 0.2  # of the unlinked pairs with different heads, this share is trained on


class Lesson(NamedTuple):
    """A block of items, and which of them are one."""

    collection: Collection
    items: Sequence[Item]
    linked: np.ndarray  # [items, items]: 1, 0, or -1 where that is not known
    fold: int  # any number; the blocks of one story must share it


class Network(nn.Module):
    def __init__(self, features: Features, settings: ScorerSettings) -> None:
        super().__init__()
        pairs, items, vectors = (
            t.shape[1] for t in (features.pairs, features.items, features.vectors)
        )
        self.pair_scale, self.item_scale = Standardise(pairs), Standardise(items)
        self.sense = nn.Linear(vectors, settings.vector_width)
        self.item = nn.Linear(items + settings.vector_width, settings.mention_width)
        self.pair = nn.Linear(pairs + 2 * settings.mention_width, settings.width)
        self.middle = nn.Linear(settings.width, settings.width // 2)
        self.output = nn.Linear(settings.width // 2, 1)
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, pairs: Tensor, items: Tensor, vectors: Tensor) -> Tensor:
        """`items` and `vectors` are [pairs, 2, ...]."""
        # Much noise, so that it learns kinds of word and not the training stories.
        kept = nn.functional.dropout(vectors.new_full(vectors.shape[-1:], 6), 0.5, self.training)
        sense = self.dropout(self.sense(kept * vectors).tanh())
        one, other = self.item(torch.cat([self.item_scale(items), sense], dim=2)).relu().unbind(1)
        hidden = self.pair(torch.cat([self.pair_scale(pairs), one + other, one * other], dim=1))
        return self.output(self.middle(self.dropout(hidden.relu())).relu())[:, 0].float()


def train_story_scorer(
    lessons: Sequence[Lesson], settings: ScorerSettings, run: Run, *, name: str
) -> dict[str, np.ndarray]:
    """The weights of a `StoryScorer`. The second round learns from first scores out of fold."""
    lessons = [lesson for lesson in lessons if len(lesson.items) > 1]
    scales = _scales([item for lesson in lessons for item in lesson.items[::5]])
    features = [
        first_features(lesson.collection, lesson.items, scales)
        for lesson in progress(lessons, "Pair features")
    ]
    first = _train_round(lessons, features, settings, run, f"{name}-first", EASY_SHARE)
    again = []
    for lesson, described in zip(lessons, features, strict=True):
        logits = mean_logits([first[lesson.fold % settings.folds]], described)
        again.append(second_features(lesson.items, described, logits, logits > LEAST_LOGIT))
    second = _train_round(lessons, again, settings, run, f"{name}-second", 1)
    rounds = {"first": first, "second": second}
    return {f"scales.{key}": scale for key, scale in scales.items()} | {
        f"{round_}.{fold}.{key}": tensor
        for round_, folds in rounds.items()
        for fold, weights in enumerate(folds)
        for key, tensor in weights.items()
    }


def _scales(items: Sequence[Item]) -> dict[str, np.ndarray]:
    scales = {}
    for name in items[0].vectors:
        rows = np.array([item.vectors[name] for item in items])
        rows = rows[rows.any(1) | ~rows.any()]
        spread = rows.std(0)
        scales[name] = np.stack([rows.mean(0), spread + 0.1 * spread.mean() + 1e-6])
    return scales


def _train_round(
    lessons: Sequence[Lesson],
    features: Sequence[Features],
    settings: ScorerSettings,
    run: Run,
    name: str,
    easy_share: float,
) -> list[Weights]:
    rng, parts, start = np.random.default_rng(run.seed), [], 0
    for lesson, (ends, pairs, items, vectors, _) in zip(lessons, features, strict=True):
        linked = lesson.linked[tuple(ends.T)]
        # The pairs of long chains grow as a square, but the metrics count mentions.
        weights = (1 + (lesson.linked == 1).sum(1))[ends].prod(1) ** -0.125 * (linked >= 0)
        is_easy = (linked == 0) & (pairs[:, 0] == 0)
        weights *= np.where(is_easy, (rng.random(len(ends)) < easy_share) / easy_share, 1)
        kept = weights > 0
        folds = np.full(kept.sum(), lesson.fold % settings.folds)
        parts.append(
            (ends[kept] + start, pairs[kept], items, vectors, linked[kept], weights[kept], folds)
        )
        start += len(items)
    tables = [
        torch.from_numpy(np.concatenate(arrays)).to(device()) for arrays in zip(*parts, strict=True)
    ]
    return [
        _train_network(tables, features[0], fold, settings, run, f"{name}-{fold + 1}")
        for fold in range(settings.folds)
    ]


def _train_network(
    tables: Sequence[Tensor],
    sample: Features,
    held_out: int,
    settings: ScorerSettings,
    run: Run,
    name: str,
) -> Weights:
    ends, pairs, items, vectors, linked, weights, folds = tables
    torch.manual_seed(run.seed + held_out)
    network, weights = Network(sample, settings), (weights / weights.mean()).float()
    network.pair_scale.fit(pairs)
    network.item_scale.fit(items)
    rows = (folds != held_out).nonzero()[:, 0]

    def loss(batch: np.ndarray) -> Tensor:
        chosen = rows[batch]
        logits = network(pairs[chosen], items[ends[chosen]], vectors[ends[chosen]])
        return nn.functional.binary_cross_entropy_with_logits(
            logits, linked[chosen].float(), weights[chosen]
        )

    fit(
        network,
        lambda rng: shuffled_batches(len(rows), settings.batch_size, rng),
        loss,
        settings,
        run,
        name=name,
    )
    return {key: tensor.cpu().numpy() for key, tensor in network.state_dict().items()}
