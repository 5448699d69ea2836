"""Finding event and entity mentions: a span classifier over the fast encoder's cached vectors."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from corefweave.config import EncoderSettings, NetworkSettings
from corefweave.documents import KINDS, Mention
from corefweave.encoders.backends import frozen_encoder
from corefweave.encoders.vectors import Vectors
from corefweave.nn.devices import device, length_batches, pad
from corefweave.nn.layers import Standardise, recur
from corefweave.nn.parallel import in_parallel
from corefweave.nn.weights import load_weights
from corefweave.text.collection import Collection, Sentence
from corefweave.text.words import SHAPES, shape

LONGEST_MENTION = 12  # words
SPAN_WIDTH = 64
LEAST_PROBABILITY = 0.4

Found = tuple[int, int, int]  # a first word, a last word, and a place in KINDS


class _Logits(NamedTuple):
    """In both tables, class 0 is no mention."""

    first: Tensor  # [spans]
    last: Tensor  # [spans]
    spans: Tensor  # [spans, 1 + kinds]
    words: Tensor  # [words, 1 + 2 * kinds]: beginning or continuing a mention; only for training


class Detector(nn.Module):
    def __init__(self, inputs: int, settings: NetworkSettings) -> None:
        super().__init__()
        width = settings.width // 2 * 2
        self.standardise = Standardise(inputs)
        self.dropout = nn.Dropout(settings.dropout)
        self.project = nn.Linear(inputs, width)
        self.shape = nn.Embedding(SHAPES, width)  # the encoder may not see case
        self.context = nn.GRU(width, width // 2, batch_first=True, bidirectional=True)
        self.tag = nn.Linear(2 * width, 1 + 2 * len(KINDS))
        self.roles = nn.Linear(2 * width, 3 * SPAN_WIDTH)  # as a first, a last and an inner word
        self.sizes = nn.Embedding(LONGEST_MENTION, SPAN_WIDTH)
        self.classify = nn.Linear(SPAN_WIDTH, 1 + len(KINDS))
        nn.init.constant_(self.classify.bias[:1], 3)

    @classmethod
    def load(cls, folder: Path, settings: NetworkSettings, encoder: EncoderSettings) -> Self:
        detector = cls(len(encoder.layers) * frozen_encoder(encoder).width, settings)
        return load_weights(detector, folder / "detector.safetensors")

    def forward(self, words: Tensor, sentences: Sequence[Sentence]) -> _Logits:
        """From [words, features], sentence after sentence."""
        sizes = [len(sentence.words) for sentence in sentences]
        shapes = torch.tensor([shape(word) for sentence in sentences for word in sentence.words])
        alone = self.project(self.dropout(self.standardise(words.to(device()))))
        alone = self.dropout(nn.functional.gelu(alone)) + 0.3 * self.shape(shapes.to(device()))
        padded, mask = pad(alone.split(sizes))
        states = self.dropout(torch.cat([alone, recur(self.context, padded, mask)[mask]], dim=1))

        first, extra = fitting_spans(sizes).nonzero().to(device()).T
        as_first, as_last, as_inner = self.roles(states).float().chunk(3, dim=1)
        sums = nn.functional.pad(as_inner.cumsum(0), (0, 0, 1, 0))
        inner = embedding(first + extra + 1, sums) - embedding(first, sums)
        hidden = embedding(first, as_first) + embedding(first + extra, as_last)
        hidden = hidden + inner / (extra[:, None] + 1) ** 0.5 + 0.3 * self.sizes(extra)
        spans = self.classify(hidden.relu())
        return _Logits(first, first + extra, spans.float(), self.tag(states).float())

    def detect(
        self, collection: Collection, vectors: Vectors, numbers: Sequence[int]
    ) -> list[list[Mention]]:
        """For each document, the mentions in those of its sentences that are among `numbers`."""

        @torch.no_grad()
        def search(batch: list[int]) -> list[tuple[int, Mention]]:
            sentences = [collection.sentences[numbers[index]] for index in batch]
            logits = self(vectors.words(numbers[index] for index in batch).flatten(1), sentences)
            odds, kinds = logits.spans.softmax(1)[:, 1:].max(1)
            best = odds.argsort(descending=True, stable=True)[: (odds > LEAST_PROBABILITY).sum()]
            ranked = torch.stack([logits.first, logits.last, kinds], dim=1)[best].tolist()
            places = [
                (sentence, word) for sentence in sentences for word in range(len(sentence.words))
            ]
            found = []
            for first, last, kind in without_overlaps(ranked):
                (sentence, start), (_, end) = places[first], places[last]
                if any(word[0].isalnum() for word in sentence.words[start : end + 1]):
                    mention = Mention(
                        start=sentence.offsets[start], end=sentence.ends[end], kind=KINDS[kind]
                    )
                    found.append((sentence.document, mention))
            return found

        mentions: list[list[Mention]] = [[] for _ in collection.documents]
        batches = length_batches([len(collection.sentences[n].words) for n in numbers])
        for found in in_parallel(search, batches, "Finding mentions"):
            for document, mention in found:
                mentions[document].append(mention)
        return [sorted(inside, key=lambda mention: mention.start) for inside in mentions]


def fitting_spans(sizes: Sequence[int]) -> Tensor:
    """[words, LONGEST_MENTION]: whether the span from each word stays inside its sentence."""
    room = torch.cat([torch.arange(size, 0, -1) for size in sizes])
    return torch.arange(LONGEST_MENTION) < room[:, None]


def without_overlaps(ranked: Iterable[Found]) -> list[Found]:
    """Of two spans that share a word, the earlier in `ranked` stays."""
    kept, taken = [], set[int]()
    for first, last, kind in ranked:
        if taken.isdisjoint(range(first, last + 1)):
            taken.update(range(first, last + 1))
            kept.append((first, last, kind))
    return kept
