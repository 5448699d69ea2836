"""Cutting sentences into EDUs. A sentence always begins one."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from corefweave.config import ParserSettings
from corefweave.encoders.vectors import Vectors
from corefweave.nn.devices import length_batches, pad
from corefweave.nn.layers import Standardise, recur
from corefweave.nn.training import Run, dealer, fit

SENTENCES_PER_BATCH = 16

Segments = dict[int, list[int]]  # for each sentence, the words that begin its EDUs


class Segmenter(nn.Module):
    def __init__(self, inputs: int, settings: ParserSettings) -> None:
        super().__init__()
        width = settings.width
        self.standardise = Standardise(inputs)
        self.project = nn.Sequential(nn.Dropout(0.1), nn.Linear(inputs, width), nn.GELU())
        self.context = nn.GRU(width, width // 2, batch_first=True, bidirectional=True)
        self.boundary = nn.Sequential(nn.Dropout(settings.dropout), nn.Linear(width // 2 * 2, 1))

    def forward(self, sentences: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """[sentences, words]: the logit that a word begins an EDU, and the mask of real words."""
        words, mask = pad(sentences)
        hidden = recur(self.context, self.project(self.standardise(words)), mask)
        return self.boundary(hidden).squeeze(-1), mask

    @torch.no_grad()
    def segment(self, vectors: Vectors, sentences: Sequence[int]) -> Segments:
        segments = {}
        for batch in length_batches([vectors.token_count(sentence) for sentence in sentences]):
            logits, mask = self([_word_vectors(vectors, sentences[index]) for index in batch])
            for index, begins in zip(batch, ((logits > 0) & mask).cpu().numpy(), strict=True):
                segments[sentences[index]] = sorted({0, *np.flatnonzero(begins).tolist()})
        return segments


def train_segmenter(
    vectors: Vectors, gold: Segments, settings: ParserSettings, run: Run
) -> Segmenter:
    torch.manual_seed(run.seed)
    segmenter = Segmenter(vectors.width, settings)
    sentences = [_word_vectors(vectors, sentence) for sentence in gold]
    targets = [
        torch.zeros(len(words)).index_fill(0, torch.tensor(starts), 1)
        for words, starts in zip(sentences, gold.values(), strict=True)
    ]
    segmenter.standardise.fit(torch.cat(sentences[:: len(sentences) // 1000 + 1]))

    def loss(batch: np.ndarray) -> Tensor:
        logits, mask = segmenter([sentences[index] for index in batch])
        wanted, _ = pad([targets[index] for index in batch])
        total = nn.functional.binary_cross_entropy_with_logits(
            logits[mask], wanted[mask], reduction="sum"
        )
        return total / len(batch)

    lengths = [len(words) for words in sentences]
    batches = dealer(len(sentences), SENTENCES_PER_BATCH, lengths)
    settings = settings.model_copy(update={"epochs": settings.segmenter_epochs})
    fit(segmenter, batches, loss, settings, run, name="segmenter")
    return segmenter


def _word_vectors(vectors: Vectors, sentence: int) -> Tensor:
    states = vectors[sentence]
    return states.tokens[states.words[:, 0], -1]
