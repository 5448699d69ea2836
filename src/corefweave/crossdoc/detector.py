"""Finding event and entity mentions: a span classifier over the fast encoder's cached vectors."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding

from corefweave.config import NetworkSettings
from corefweave.devices import batch_tokens, device, length_batches, pad
from corefweave.documents import KINDS, Mention
from corefweave.layers import Standardise, recur
from corefweave.parallel import in_parallel
from corefweave.text.collection import Collection, Sentence
from corefweave.text.vectors import Vectors
from corefweave.text.words import SHAPES, shape
from corefweave.training import Run, fit, shuffled_batches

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

    def forward(self, words: Tensor, sentences: Sequence[Sentence]) -> _Logits:
        """From [words, layers, width], sentence after sentence."""
        sizes = [len(own.words) for own in sentences]
        shapes = torch.tensor([shape(word) for own in sentences for word in own.words])
        alone = self.project(self.dropout(self.standardise(words.to(device()).flatten(1))))
        alone = self.dropout(nn.functional.gelu(alone)) + 0.3 * self.shape(shapes.to(device()))
        padded, mask = pad(alone.split(sizes))
        states = self.dropout(torch.cat([alone, recur(self.context, padded, mask)[mask]], dim=1))

        room = torch.cat([torch.arange(size, 0, -1) for size in sizes])
        first, extra = (torch.arange(LONGEST_MENTION) < room[:, None]).nonzero().to(device()).T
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
            logits = self(vectors.words(numbers[index] for index in batch), sentences)
            odds, kinds = logits.spans.softmax(1)[:, 1:].max(1)
            best = odds.argsort(descending=True, stable=True)[: (odds > LEAST_PROBABILITY).sum()]
            ranked = torch.stack([logits.first, logits.last, kinds], dim=1)[best].tolist()
            places = [(own, word) for own in sentences for word in range(len(own.words))]
            found = []
            for first, last, kind in without_overlaps(ranked):
                (own, start), (_, end) = places[first], places[last]
                if any(word[0].isalnum() for word in own.words[start : end + 1]):
                    mention = Mention(start=own.offsets[start], end=own.ends[end], kind=KINDS[kind])
                    found.append((own.document, mention))
            return found

        mentions: list[list[Mention]] = [[] for _ in collection.documents]
        sizes = [len(collection.sentences[number].words) for number in numbers]
        for found in in_parallel(search, length_batches(sizes, batch_tokens()), "Finding mentions"):
            for document, mention in found:
                mentions[document].append(mention)
        return [sorted(own, key=lambda mention: mention.start) for own in mentions]


def without_overlaps(ranked: Iterable[Found]) -> list[Found]:
    """Of two spans that share a word, the earlier in `ranked` stays."""
    kept, taken = [], set[int]()
    for first, last, kind in ranked:
        if taken.isdisjoint(range(first, last + 1)):
            taken.update(range(first, last + 1))
            kept.append((first, last, kind))
    return kept


def annotated_sentences(collection: Collection, split: str) -> list[int]:
    """Only in these does a word without a mention teach anything."""
    return [
        number
        for document, numbers in zip(
            collection.documents, collection.document_sentences, strict=True
        )
        if document.split == split
        for number in numbers
        if document.is_annotated(collection.sentences[number].offsets[0])
    ]


def _gold(collection: Collection, number: int) -> Tensor:
    """[words, 1 + LONGEST_MENTION]: each word's class, then those of the spans from it."""
    gold = torch.zeros(len(collection.sentences[number].words), 1 + LONGEST_MENTION).long()
    sites = [collection.sites[site] for site in collection.sentence_sites[number]]
    for site in sorted(sites, key=lambda site: site.words.start - site.words.stop):
        kind, size = 1 + KINDS.index(site.kind), site.words.stop - site.words.start
        gold[site.words, 0] = 2 * kind
        gold[site.words.start, 0] -= 1
        if size <= LONGEST_MENTION:
            gold[site.words.start, size] = kind
    return gold


def train_detector(
    collection: Collection, vectors: Vectors, settings: NetworkSettings, run: Run
) -> Detector:
    numbers = annotated_sentences(collection, "train")
    sentences = [collection.sentences[number] for number in numbers]
    sizes = [len(sentence.words) for sentence in sentences]
    words = [vectors.words([number]).half() for number in numbers]
    classes = [_gold(collection, number) for number in numbers]
    torch.manual_seed(run.seed)
    detector = Detector(words[0][0].numel(), settings)
    detector.standardise.fit(torch.cat(words[:: len(words) // 1000 + 1]).flatten(1))

    def loss(batch: np.ndarray) -> Tensor:
        logits = detector(torch.cat([words[i] for i in batch]), [sentences[i] for i in batch])
        gold = torch.cat([classes[index] for index in batch]).to(device())
        wanted = gold[logits.first, 1 + logits.last - logits.first]
        of_spans = cross_entropy(logits.spans, wanted, reduction="sum") / len(gold)
        return of_spans + cross_entropy(logits.words, gold[:, 0], label_smoothing=0.05)

    fit(
        detector,
        lambda rng: shuffled_batches(len(numbers), settings.batch_size, rng, sizes),
        loss,
        settings,
        run,
        name="detector",
    )
    return detector
