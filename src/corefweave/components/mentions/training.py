"""Training the detector, with teachers' odds for the sentences that have none."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, one_hot

from corefweave.components.mentions.detector import LONGEST_MENTION, Detector, fitting_spans
from corefweave.config import DetectorSettings, NetworkSettings
from corefweave.documents import KINDS
from corefweave.encoders.vectors import Vectors
from corefweave.nn.devices import device, length_batches
from corefweave.nn.training import Run, dealer, fit
from corefweave.text.collection import Collection

TEACHERS = 3  # one alone settles doubtful boundaries by chance


def sentences_of(collection: Collection, split: str, *, annotated: bool) -> list[int]:
    """Only in an annotated sentence does a word without a mention teach anything."""
    return [
        number
        for number, sentence in enumerate(collection.sentences)
        if (document := collection.documents[sentence.document]).split == split
        and document.is_annotated(sentence.offsets[0]) == annotated
    ]


class _Odds(NamedTuple):
    """What a sentence teaches: the probability of each class."""

    spans: Tensor
    words: Tensor


def train_detector(
    collection: Collection, fast: Vectors, richer: Vectors, settings: DetectorSettings, run: Run
) -> Detector:
    """It reads only the `fast` vectors. Its teachers read the `richer` ones too."""
    odds = {n: _gold(collection, n) for n in sentences_of(collection, "train", annotated=True)}
    if unlabelled := sentences_of(collection, "train", annotated=False):
        runs = [Run(TEACHERS * run.seed + number, run.checkpoints) for number in range(TEACHERS)]
        teachers = [
            _train(collection, [fast, richer], odds, settings, teacher_run, f"teacher-{number}")
            for number, teacher_run in enumerate(runs, start=1)
        ]
        odds |= _taught(teachers, collection, [fast, richer], unlabelled)
        settings = settings.model_copy(update={"epochs": settings.taught_epochs})
    return _train(collection, [fast], odds, settings, run, "detector")


def _features(encodings: Sequence[Vectors], sentences: Sequence[int]) -> Tensor:
    return torch.cat([vectors.words(sentences).flatten(1) for vectors in encodings], dim=1)


def _gold(collection: Collection, number: int) -> _Odds:
    size = len(collection.sentences[number].words)
    spans, words = torch.zeros(size, LONGEST_MENTION).long(), torch.zeros(size).long()
    mentions = [collection.mentions[mention] for mention in collection.sentence_mentions[number]]
    for mention in sorted(mentions, key=lambda mention: mention.words.start - mention.words.stop):
        kind, length = 1 + KINDS.index(mention.kind), mention.words.stop - mention.words.start
        spans[mention.words.start, length - 1 : length] = kind
        words[mention.words] = 2 * kind
        words[mention.words.start] -= 1
    return _Odds(
        one_hot(spans[fitting_spans([size])], 1 + len(KINDS)).float(),
        one_hot(words, 1 + 2 * len(KINDS)).float(),
    )


@torch.no_grad()
def _taught(
    teachers: Sequence[Detector],
    collection: Collection,
    encodings: Sequence[Vectors],
    numbers: Sequence[int],
) -> dict[int, _Odds]:
    odds: dict[int, _Odds] = {}
    for batch in length_batches([len(collection.sentences[number].words) for number in numbers]):
        chosen = [numbers[index] for index in batch]
        sentences = [collection.sentences[number] for number in chosen]
        features = _features(encodings, chosen)
        verdicts = [teacher(features, sentences) for teacher in teachers]
        spans = torch.stack([verdict.spans.softmax(1) for verdict in verdicts]).mean(0).cpu()
        words = torch.stack([verdict.words.softmax(1) for verdict in verdicts]).mean(0).cpu()
        sizes = [len(sentence.words) for sentence in sentences]
        counts = [int(fitting_spans([size]).sum()) for size in sizes]
        odds |= dict(zip(chosen, map(_Odds, spans.split(counts), words.split(sizes)), strict=True))
    return odds


def _train(
    collection: Collection,
    encodings: Sequence[Vectors],
    odds: Mapping[int, _Odds],
    settings: NetworkSettings,
    run: Run,
    name: str,
) -> Detector:
    sentences, lessons = [collection.sentences[number] for number in odds], list(odds.values())
    sizes = [len(sentence.words) for sentence in sentences]
    features = [_features(encodings, [number]).half() for number in odds]
    torch.manual_seed(run.seed)
    detector = Detector(features[0].shape[1], settings)
    detector.standardise.fit(torch.cat(features[:: len(features) // 1000 + 1]))

    def loss(batch: np.ndarray) -> Tensor:
        logits = detector(torch.cat([features[i] for i in batch]), [sentences[i] for i in batch])
        spans = torch.cat([lessons[index].spans for index in batch]).to(device())
        words = torch.cat([lessons[index].words for index in batch]).to(device())
        of_spans = cross_entropy(logits.spans, spans, reduction="sum") / len(words)
        return of_spans + cross_entropy(logits.words, words, label_smoothing=0.05)

    batches = dealer(len(odds), settings.batch_size, sizes)
    fit(detector, batches, loss, settings, run, name=name)
    return detector
