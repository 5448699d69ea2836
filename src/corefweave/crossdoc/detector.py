"""Finding event and entity mentions: a tagger over the fast encoder's cached vectors."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from corefweave.config import NetworkSettings
from corefweave.devices import batch_tokens, device, length_batches, pad
from corefweave.documents import KINDS, Kind, Mention
from corefweave.layers import Standardise, recur
from corefweave.parallel import in_parallel
from corefweave.text.collection import Collection, Sentence
from corefweave.text.lemmas import PREPOSITIONS
from corefweave.text.vectors import Vectors
from corefweave.text.words import SHAPES, shape
from corefweave.training import Run, fit, shuffled_batches

# Tag 0 is outside any mention. Each kind has two more: a first word, then a later one.
TAGS = 1 + 2 * len(KINDS)
NEVER_LAST = frozenset("the a an and or , - ; : ( / —".split())


class Detector(nn.Module):
    def __init__(self, inputs: int, settings: NetworkSettings) -> None:
        super().__init__()
        width = settings.width // 2 * 2
        self.standardise = Standardise(inputs)
        self.dropout = nn.Dropout(settings.dropout)
        self.project = nn.Linear(inputs, width)
        self.shape = nn.Embedding(SHAPES, width)  # the encoder may not see case
        self.context = nn.GRU(width, width // 2, batch_first=True, bidirectional=True)
        self.tag = nn.Linear(2 * width, TAGS)

    def forward(self, words: Tensor, sentences: Sequence[Sentence]) -> Tensor:
        """[words, TAGS], from [words, layers, width], sentence after sentence."""
        shapes = torch.tensor([shape(word) for own in sentences for word in own.words])
        alone = self.project(self.dropout(self.standardise(words.to(device()).flatten(1))))
        alone = self.dropout(nn.functional.gelu(alone)) + 0.3 * self.shape(shapes.to(device()))
        padded, mask = pad(alone.split([len(own.words) for own in sentences]))
        together = recur(self.context, padded, mask)[mask]
        return self.tag(self.dropout(torch.cat([alone, together], dim=1))).float()

    def detect(
        self, collection: Collection, vectors: Vectors, numbers: Sequence[int]
    ) -> list[list[Mention]]:
        """For each document, the mentions in those of its sentences that are among `numbers`."""

        @torch.no_grad()
        def tag(batch: list[int]) -> tuple[list[Sentence], Iterator[int]]:
            sentences = [collection.sentences[numbers[index]] for index in batch]
            odds = self(vectors.words(numbers[index] for index in batch), sentences).softmax(1)
            return sentences, iter(_best_tags(odds.cpu()))

        found: list[list[Mention]] = [[] for _ in collection.documents]
        sizes = [len(collection.sentences[number].words) for number in numbers]
        batches = length_batches(sizes, 2 * batch_tokens())
        for sentences, tags in in_parallel(tag, batches, "Finding mentions"):
            for own in sentences:
                found[own.document] += [
                    Mention(start=own.offsets[first], end=own.ends[last], kind=kind)
                    for first, last, kind in spans_of(own.words, [next(tags) for _ in own.words])
                ]
        return [sorted(own, key=lambda mention: mention.start) for own in found]


def _best_tags(odds: Tensor) -> list[int]:
    """The kind is settled first, so that doubt about a boundary does not lose a word."""
    begins, continues = odds[:, 1::2], odds[:, 2::2]
    most, kind = (begins + continues).max(1)
    later = (continues > begins).gather(1, kind[:, None])[:, 0]
    return torch.where(most > odds[:, 0], 1 + 2 * kind + later, 0).tolist()


def spans_of(words: Sequence[str], tags: Sequence[int]) -> Iterator[tuple[int, int, Kind]]:
    """The first and the last word of each mention. A scrap such as "in the" is none."""
    runs: list[list[int]] = []
    for index, (previous, tag) in enumerate(zip([0, *tags], tags, strict=False)):
        if tag and (tag % 2 or previous not in (tag, tag - 1)):
            runs.append([index])
        elif tag:
            runs[-1].append(index)
    for run in runs:
        while run and words[run[-1]].lower() in NEVER_LAST and words[run[-1]] != "A":
            run.pop()
        while run and words[run[0]] in NEVER_LAST and not words[run[0]].isalpha():
            run.pop(0)
        if any(words[i][0].isalnum() and words[i].lower() not in PREPOSITIONS for i in run):
            yield run[0], run[-1], KINDS[(tags[run[0]] - 1) // 2]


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


def _gold_tags(collection: Collection, number: int) -> Tensor:
    """Where mentions nest, the inner one wins."""
    tags = torch.zeros(len(collection.sentences[number].words), dtype=torch.long)
    sites = [collection.sites[site] for site in collection.sentence_sites[number]]
    for site in sorted(sites, key=lambda site: site.words.start - site.words.stop):
        tags[site.words] = 2 + 2 * KINDS.index(site.kind)
        tags[site.words.start] -= 1
    return tags


def train_detector(
    collection: Collection, vectors: Vectors, settings: NetworkSettings, run: Run
) -> Detector:
    numbers = annotated_sentences(collection, "train")
    sentences = [collection.sentences[number] for number in numbers]
    sizes = [len(sentence.words) for sentence in sentences]
    words = [vectors.words([number]).half() for number in numbers]
    tags = [_gold_tags(collection, number) for number in numbers]
    torch.manual_seed(run.seed)
    detector = Detector(words[0][0].numel(), settings)
    detector.standardise.fit(torch.cat(words[:: len(words) // 1000 + 1]).flatten(1))

    def loss(batch: np.ndarray) -> Tensor:
        logits = detector(torch.cat([words[i] for i in batch]), [sentences[i] for i in batch])
        wanted = torch.cat([tags[index] for index in batch]).to(device())
        return nn.functional.cross_entropy(logits, wanted, label_smoothing=0.05)

    fit(
        detector,
        lambda rng: shuffled_batches(len(numbers), settings.batch_size, rng, sizes),
        loss,
        settings,
        run,
        name="detector",
    )
    return detector
