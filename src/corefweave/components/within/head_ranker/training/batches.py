"""Training batches: excerpts of like length, made ready by other processes while a GPU trains."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from corefweave.components.within.head_ranker.cues import word_cues
from corefweave.components.within.head_ranker.network import WindowBatch
from corefweave.components.within.head_ranker.training.examples import Example, excerpts
from corefweave.components.within.head_ranker.training.variants import Variants
from corefweave.components.within.head_ranker.windows import Window, cut_windows
from corefweave.config import HeadRankerSettings
from corefweave.encoders.tokenizer import Tokenizer
from corefweave.nn.devices import device, length_batches
from corefweave.nn.hardware import core_count
from corefweave.text.lang import Language

# So that what a corpus alone shows, such as possessives, is also learnt without its offset.
UNMARKED_SHARE = 0.3
MOST_LOADERS = 12


class Batch(NamedTuple):
    """All but the first two run over the words, text after text."""

    windows: WindowBatch
    conventions: Tensor  # [texts]
    text_of: Tensor
    sentence_of: Tensor
    is_pronoun: Tensor
    cues: Tensor
    labels: Tensor
    origins: Tensor


class Batches(Dataset):
    """`deal` adds an epoch, and names its batches by number. `get` must take them in order."""

    def __init__(
        self,
        examples: Sequence[Example],
        tokenizer: Tokenizer,
        language: Language,
        settings: HeadRankerSettings,
    ) -> None:
        self._examples, self._tokenizer, self._settings = examples, tokenizer, settings
        self._language, self._variants = language, Variants(examples, language)
        self._dealt: list[tuple[list[Example], int]] = []
        self._loader: Iterator[Batch] | None = None

    def deal(self, rng: np.random.Generator) -> range:
        repeats = self._settings.repeats
        texts = [
            text.until_last_label()
            for example in self._examples
            for _ in range(int(repeats.get(example.corpus, 1) + rng.random()))
            for text in excerpts(example, rng)
        ]
        texts = [text for text in texts if text.sentences]
        lengths = [int(len(text.labels) * rng.uniform(1, 1.15)) + 1 for text in texts]
        batches, first = length_batches(lengths, self._settings.batch_size), len(self._dealt)
        for index in rng.permutation(len(batches)):
            self._dealt.append(
                ([texts[number] for number in batches[index]], int(rng.integers(2**31)))
            )
        return range(first, len(self._dealt))

    def get(self, number: int) -> Batch:
        if self._loader is None:
            loaders = min(core_count(), MOST_LOADERS) * (device().type == "cuda")
            rest = range(number, len(self._dealt))
            # A generator of its own, or a resumed run would draw from the step's randomness.
            self._loader = iter(
                DataLoader(
                    self, None, sampler=rest, num_workers=loaders, generator=torch.Generator()
                )
            )
        return Batch._make(part.to(device()) for part in next(self._loader))

    def __getitem__(self, number: int) -> Batch:
        dealt, seed = self._dealt[number]
        rng = np.random.default_rng(seed)
        texts = [self._variants(text, rng) for text in dealt]
        sentences = [words for text in texts for words in text.sentences]
        arrays = (
            np.array([text.convention * (rng.random() > UNMARKED_SHARE) for text in texts]),
            np.repeat(np.arange(len(texts)), [len(text.labels) for text in texts]),
            np.repeat(np.arange(len(sentences)), [len(words) for words in sentences]),
            np.array([w.lower() in self._language.pronouns for words in sentences for w in words]),
            np.concatenate([word_cues(text.sentences) for text in texts]),
            np.concatenate([text.labels for text in texts], dtype=int),
            np.concatenate([text.origins for text in texts]),
        )
        windows = [w for text in texts for w in cut_windows(self._tokenizer, text.sentences)]
        return Batch(_stack(windows), *map(torch.from_numpy, arrays))


def _stack(windows: Sequence[Window]) -> WindowBatch:
    size = max(len(window.ids) for window in windows)
    ids, marks = np.full((len(windows), size), -1), np.zeros((len(windows), size), int)
    for row, window in enumerate(windows):
        ids[row, : len(window.ids)], marks[row, : len(window.ids)] = window.ids, window.marks
    words = np.concatenate([window.words + row * size for row, window in enumerate(windows)])
    return WindowBatch(*map(torch.from_numpy, (ids, marks, words)))
