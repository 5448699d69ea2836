"""Top-down RST parsing after Zhang et al. 2021: a stack decoder splits each span at a gap."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from corefweave.config import ParserSettings
from corefweave.discourse.adversary import Decisions
from corefweave.discourse.units import Units
from corefweave.nn.devices import device, length_batches, pad
from corefweave.nn.layers import Standardise, feed_forward, recur
from corefweave.storage.progress import progress
from corefweave.text.rst import NUCLEARITIES, RELATIONS, Node, Tree

SIZE_BUCKETS = (1, 2, 3, 4, 6, 9, 14, 22, 36, 64)
BIAFFINE_WIDTH = 48

Text = Sequence[int]  # sentences


class _Encoded(NamedTuple):
    edus: Tensor  # [texts, EDUs, width]
    sums: Tensor  # [texts, EDUs + 1, width]: running sums, which give any span's mean at once
    gaps: Tensor  # [texts, EDUs, width]: the gap before each EDU
    begins_sentence: Tensor  # [texts, EDUs]

    def mean(self, text: Tensor, start: Tensor, stop: Tensor) -> Tensor:
        return (self.sums[text, stop] - self.sums[text, start]) / (stop - start)[..., None]

    def span(self, text: Tensor, start: Tensor, stop: Tensor) -> Tensor:
        ends = self.edus[text, start], self.edus[text, stop - 1]
        return torch.cat([*ends, self.mean(text, start, stop)], dim=-1)


class Parser(nn.Module):
    def __init__(self, inputs: int, settings: ParserSettings) -> None:
        super().__init__()
        width, dropout = settings.width // 2 * 2, settings.dropout
        self.standardise = Standardise(3 * inputs)
        self.dropout = nn.Dropout(dropout)
        self.project = nn.Linear(3 * inputs, width)
        self.sentence_edge = nn.Embedding(4, width)  # does an EDU begin a sentence, and end one?
        self.context = nn.GRU(width, width // 2, batch_first=True, bidirectional=True)
        self.gap = nn.Linear(3 * width, width)
        self.decoder = nn.GRU(3 * width, width, batch_first=True)
        self.sizes = nn.Embedding((len(SIZE_BUCKETS) + 1) ** 2, 16)
        self.pointer = nn.Linear(width, width)  # times a gap, the biaffine split score
        self.halves = feed_forward(4 * width + 16, width // 2, 1, dropout)
        self.sides = nn.ModuleList(nn.Linear(3 * width, BIAFFINE_WIDTH) for _ in range(2))
        labels = len(NUCLEARITIES) + len(RELATIONS)
        self.label_product = nn.Linear(BIAFFINE_WIDTH**2, labels, bias=False)
        self.label = feed_forward(7 * width + 16, width, labels, dropout)

    def forward(
        self, units: Units, texts: Sequence[Text], trees: Sequence[Tree]
    ) -> tuple[Decisions, Decisions]:
        """The logits of each gold node's decisions, and their gold classes."""
        encoded = self._encode(units, texts)
        nodes, mask = pad([torch.tensor([node[:3] for node in tree]) for tree in trees])
        text = torch.arange(len(texts), device=device())[:, None].expand_as(mask)
        spans = encoded.span(text, nodes[..., 0], nodes[..., 2].clamp(min=1))
        states = recur(self.decoder, self.dropout(spans), mask)[mask]
        text, (start, middle, stop) = text[mask], nodes[mask].T

        splits = self._split_logits(encoded, states, text, start, stop)
        nuclearity, relation = self._label_logits(encoded, text, start, middle, stop)
        inner = [node for tree in trees for node in tree]
        numbers = [(NUCLEARITIES.index(n.nuclearity), RELATIONS.index(n.relation)) for n in inner]
        labels = torch.tensor(numbers, device=device())
        return Decisions(splits, nuclearity, relation), Decisions(middle - start - 1, *labels.T)

    @torch.no_grad()
    def parse(self, units: Units, texts: Sequence[Text]) -> list[Tree]:
        sizes = [len(units.begins_sentence(text)) for text in texts]
        trees: dict[int, Tree] = {}
        for batch in progress(length_batches(sizes), "Parsing"):
            encoded = self._encode(units, [texts[index] for index in batch])
            trees |= zip(
                batch, self._decode(encoded, [sizes[index] for index in batch]), strict=True
            )
        return [trees[index] for index in range(len(texts))]

    def _decode(self, encoded: _Encoded, sizes: list[int]) -> list[Tree]:
        """One split per text at each step. Sizes descend, so the unfinished texts come first."""
        trees: list[list[Node]] = [[] for _ in sizes]
        stacks = [[(0, size)] for size in sizes]
        state = torch.zeros(1, len(sizes), self.decoder.hidden_size, device=device())
        for step in range(1, sizes[0]):
            spans = [stack.pop() for stack, size in zip(stacks, sizes, strict=True) if size > step]
            text = torch.arange(len(spans), device=device())
            start, stop = torch.tensor(spans, device=device()).T
            _, state = self.decoder(
                encoded.span(text, start, stop)[:, None], state[:, : len(spans)].contiguous()
            )
            splits = self._split_logits(encoded, state[0], text, start, stop)
            middle = start + 1 + splits.argmax(1)
            labels = [
                logits.argmax(1)
                for logits in self._label_logits(encoded, text, start, middle, stop)
            ]
            rows = torch.stack([start, middle, stop, *labels], dim=1).tolist()
            for index, (left, gap, right, nuclearity, relation) in enumerate(rows):
                trees[index].append(
                    Node(left, gap, right, NUCLEARITIES[nuclearity], RELATIONS[relation])
                )
                stacks[index] += [
                    span for span in ((gap, right), (left, gap)) if span[1] - span[0] > 1
                ]
        return list(trees)

    def _encode(self, units: Units, texts: Sequence[Text]) -> _Encoded:
        vectors, mask = pad([units.vectors(text).flatten(1) for text in texts])
        begins, _ = pad([torch.tensor(units.begins_sentence(text)) for text in texts])
        ends = (begins | ~mask).roll(-1, dims=1)
        alone = nn.functional.gelu(self.project(self.dropout(self.standardise(vectors))))
        alone = self.dropout(alone) + 0.3 * self.sentence_edge(2 * begins + ends)
        edus = self.dropout(alone + recur(self.context, alone, mask))
        before = edus.roll(1, dims=1)
        gaps = nn.functional.gelu(self.gap(torch.cat([before, edus, before * edus], dim=-1)))
        sums = nn.functional.pad(edus.float().cumsum(1), (0, 0, 1, 0))
        return _Encoded(edus, sums, self.dropout(gaps), begins)

    def _split_logits(
        self, encoded: _Encoded, states: Tensor, text: Tensor, start: Tensor, stop: Tensor
    ) -> Tensor:
        """[spans, gaps], the gaps counted from each span's first."""
        inside = (
            torch.arange(int((stop - start).max()) - 1, device=device())
            < (stop - start - 1)[:, None]
        )
        span, offset = inside.nonzero().T
        text, start, stop = text[span], start[span], stop[span]
        middle = start + 1 + offset
        gap, pointer = encoded.gaps[text, middle], self.pointer(states)[span]
        biaffine = (pointer * gap).sum(1) / gap.shape[1] ** 0.5
        left, right = encoded.mean(text, start, middle), encoded.mean(text, middle, stop)
        halves = torch.cat(
            [gap, left, right, left * right, self._sizes(start, middle, stop)], dim=1
        )
        scores = (biaffine + self.halves(halves)[:, 0]).float()
        if not self.training:
            scores += 1e3 * encoded.begins_sentence[text, middle]  # a sentence is a constituent
        return torch.full(inside.shape, -torch.inf, device=device()).masked_scatter(inside, scores)

    def _label_logits(
        self, encoded: _Encoded, text: Tensor, start: Tensor, middle: Tensor, stop: Tensor
    ) -> tuple[Tensor, ...]:
        children = encoded.span(text, start, middle), encoded.span(text, middle, stop)
        left, right = (side(child).tanh() for side, child in zip(self.sides, children, strict=True))
        product = self.label_product((left[:, :, None] * right[:, None]).flatten(1))
        together = torch.cat(
            [*children, encoded.gaps[text, middle], self._sizes(start, middle, stop)], dim=1
        )
        return (product / 8 + self.label(together)).split(
            [len(NUCLEARITIES), len(RELATIONS)], dim=1
        )

    def _sizes(self, start: Tensor, middle: Tensor, stop: Tensor) -> Tensor:
        buckets = torch.tensor(SIZE_BUCKETS, device=device())
        left, right = (torch.bucketize(size, buckets) for size in (middle - start, stop - middle))
        return self.sizes(left * (len(SIZE_BUCKETS) + 1) + right)
