"""Scoring each span's antecedents: all of them coarsely, then the best few finely."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor, nn

from corefweave.components.within.span_ranker.inputs import Input
from corefweave.components.within.span_ranker.spans import Spans
from corefweave.config import RankerSettings

BUCKETS = (1, 2, 3, 4, 5, 8, 16, 32, 64)  # where each after the first begins
DISTANCE_WIDTH = 30
SPANS_PER_PASS = 512
REACH = 4096  # spans back to the furthest antecedent, which keeps the time linear too
MATCH_FEATURES = 14


class Antecedents(NamedTuple):
    """Each is [spans, antecedents], with a logit of minus infinity where there is none."""

    spans: Tensor
    coarse: Tensor
    logits: Tensor  # against 0 for having no antecedent
    includes: Tensor  # [..., 2]: that the span includes its antecedent, and the reverse


class PairScorer(nn.Module):
    def __init__(self, views: int, settings: RankerSettings) -> None:
        super().__init__()
        width = settings.width // 2 * 2
        self.settings = settings
        self.bilinear = nn.Linear(width, width, bias=False)
        self.likeness = nn.Parameter(torch.full((views,), 0.5))
        names = "words", "spans", "sentences", *settings.distances
        self.distances = nn.ModuleDict(
            {name: nn.Embedding(len(BUCKETS) + 1, DISTANCE_WIDTH) for name in names}
        )
        features = 2 * views + MATCH_FEATURES + DISTANCE_WIDTH * len(self.distances)
        self.anaphor, self.antecedent = nn.Linear(width, width), nn.Linear(width, width)
        self.together = nn.Linear(width + features, width)
        self.output = nn.Sequential(
            nn.GELU(), nn.Linear(width, width // 4), nn.GELU(), nn.Linear(width // 4, 3)
        )

    def forward(self, spans: Spans, text: Input) -> Antecedents:
        numbers = torch.arange(len(spans.first), device=spans.first.device)
        as_antecedent = self.antecedent(spans.vectors)
        batches = numbers.split(SPANS_PER_PASS)
        passes = [self._score(spans, text, as_antecedent, anaphors) for anaphors in batches]
        return Antecedents(*map(torch.cat, zip(*passes, strict=True)))

    def _score(
        self, spans: Spans, text: Input, as_antecedent: Tensor, anaphors: Tensor
    ) -> Antecedents:
        start = max(int(anaphors[0]) - REACH, 0)
        earlier = slice(start, int(anaphors[-1]) + 1)
        gaps = anaphors[:, None] - torch.arange(earlier.start, earlier.stop, device=anaphors.device)
        cosines = torch.stack([view[anaphors] @ view[earlier].T for view in spans.views], 2).float()
        vectors = spans.vectors[anaphors]
        coarse = (
            (self.bilinear(vectors) @ spans.vectors[earlier].T).float() / vectors.shape[1] ** 0.5
            + 4 * (cosines * self.likeness).sum(2)
            + (spans.logits[anaphors, None] + spans.logits[earlier]) / 2
            - gaps.clamp(min=1).log() / 2
        ).masked_fill(gaps <= 0, -torch.inf)
        # The nearest are always kept: the parts of a split antecedent do not resemble it.
        nearest = (gaps <= self.settings.antecedents // 2) * 1e4
        chosen = (coarse + nearest).topk(min(self.settings.antecedents, gaps.shape[1])).indices
        coarse = coarse.gather(1, chosen)
        other = torch.minimum(chosen + start, anaphors[:, None])

        best = cosines.masked_fill((gaps <= 0)[..., None], -1).amax(1, keepdim=True)
        cosines = cosines.gather(1, chosen[..., None].expand(-1, -1, cosines.shape[2]))
        features = [
            vectors[:, None] * nn.functional.embedding(other, spans.vectors),
            4 * torch.cat([cosines, cosines - best], dim=2),
            3 * torch.stack(list(_matches(spans, text, anaphors, other)), dim=2),
            *self._embedded_distances(spans, text, anaphors[:, None].expand_as(other), other),
        ]
        hidden = self.together(torch.cat([part.to(vectors.dtype) for part in features], dim=2))
        hidden = hidden + self.anaphor(vectors)[:, None]
        fine = self.output(hidden + nn.functional.embedding(other, as_antecedent)).float()
        mentions = (spans.logits[anaphors, None] + spans.logits[other]).detach()
        includes = fine[..., 1:] + mentions[..., None] / 2 - 3
        includes = includes.masked_fill(coarse.isinf()[..., None], -torch.inf)
        return Antecedents(other, coarse, coarse + 2 * fine[..., 0], includes)

    def _embedded_distances(
        self, spans: Spans, text: Input, anaphors: Tensor, other: Tensor
    ) -> Iterator[Tensor]:
        sentences = text.sentence_of[spans.first]
        values = {
            "words": spans.first[anaphors] - spans.last[other],
            "spans": anaphors - other,
            "sentences": sentences[anaphors] - sentences[other],
        }
        if text.tree:
            edu_of, distances = text.tree  # a span belongs to its first EDU
            edus = [edu_of[spans.first[end].cpu().numpy()] for end in (other, anaphors)]
            for kind in self.settings.distances:
                values[kind] = torch.from_numpy(getattr(distances, kind)(*edus)).to(other.device)
        bounds = torch.tensor(BUCKETS, device=anaphors.device)
        for name, embedding in self.distances.items():
            yield embedding(torch.bucketize(values[name].contiguous(), bounds, right=True)) / 2


def _matches(spans: Spans, text: Input, anaphors: Tensor, other: Tensor) -> Iterator[Tensor]:
    """How much of each span's wording the other has, and how the two overlap in the text."""
    for column, terms in enumerate(text.terms.T):
        mine, theirs = terms[spans.words[anaphors]][:, None], terms[spans.words[other]]
        equal = mine[..., None] == theirs[:, :, None]  # [spans, antecedents, longest, longest]
        for side, words, found in (
            (anaphors[:, None], mine, equal.any(3)),
            (other, theirs, equal.any(2)),
        ):
            attention = spans.attention[side]
            real = (words >= 0) & (attention > 0)
            yield (found * real * attention).sum(2)
            yield (found * real).sum(2) / real.sum(2).clamp(min=1)
            if column:
                names = real & text.capitals[spans.words[side]]
                yield (names & found).any(2).float()
                yield (names & ~found).any(2).float()
    yield (spans.last[other] >= spans.first[anaphors, None]).float()
    yield (spans.last[other] == spans.last[anaphors, None]).float()
