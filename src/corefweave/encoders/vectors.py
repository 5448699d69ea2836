"""Token vectors for every sentence of a collection, encoded once and kept on disk."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import torch

from corefweave.config import EncoderSettings
from corefweave.encoders.backends import frozen_encoder, vectors_key
from corefweave.encoders.cache import VectorCache
from corefweave.encoders.interface import Passage
from corefweave.nn.layers import span_means
from corefweave.nn.parallel import in_parallel
from corefweave.storage.files import digest
from corefweave.text.collection import Collection

WORDS_PER_FILE = 8192  # the most work that an interruption can cost each worker


class SentenceStates(NamedTuple):
    tokens: torch.Tensor  # [tokens, layers, width], between its passage's two special tokens
    words: torch.Tensor  # [words, 2]: each word's first token and the one after its last

    def token_span(self, words: slice) -> tuple[int, int]:
        return int(self.words[words.start, 0]), int(self.words[words.stop - 1, 1])


class Vectors:
    """Indexed by sentence. Passages that no folder has are encoded into `folder`, at once.

    `inputs` are those of earlier stages, which are read in any precision: the job that filled
    them may have had a GPU where this one has none.
    """

    def __init__(
        self, collection: Collection, settings: EncoderSettings, folder: Path, *inputs: Path
    ) -> None:
        self.settings = settings
        self._places: list[tuple[bytes, slice]] = []  # each sentence's passage, and its words there
        wanted: dict[bytes, Passage] = {}
        self._passages = wanted
        for passage in _passages(collection, settings):
            key, first = bytes.fromhex(digest(passage)), 0
            wanted[key] = passage
            for words in passage:
                self._places.append((key, slice(first, first + len(words))))
                first += len(words)
        name = vectors_key(settings)
        pattern = name.partition("-")[0] + "-*"
        given = [path for stage in inputs for path in sorted(stage.glob(pattern))]
        self._cache = VectorCache([folder / name, *given], wanted)
        if missing := {
            key: passage for key, passage in wanted.items() if key not in self._cache.places
        }:
            self._encode(missing)

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, sentence: int) -> SentenceStates:
        key, inside = self._places[sentence]
        words = self._cache.places[key].words[inside]
        tokens = self._cache.tokens(key, slice(words[0, 0], words[-1, 1]))
        return SentenceStates(
            torch.from_numpy(tokens), torch.from_numpy(words - words[0, 0] + 1).long()
        )

    def passages(self, sentences: Iterable[int]) -> list[Passage]:
        """Those that begin at any of the sentences."""
        places = map(self._places.__getitem__, sentences)
        return [self._passages[key] for key, inside in places if inside.start == 0]

    def token_count(self, sentence: int) -> int:
        key, inside = self._places[sentence]
        words = self._cache.places[key].words[inside]
        return int(words[-1, 1] - words[0, 0]) + 2

    def words(self, sentences: Iterable[int]) -> torch.Tensor:
        """[words, layers, width], sentence after sentence: the mean of each word's tokens."""
        tokens, spans, size = [], [], 0
        for states in map(self.__getitem__, sentences):
            tokens.append(states.tokens)
            spans.append(states.words + size)
            size += len(states.tokens)
        return span_means(torch.cat(tokens).float(), torch.cat(spans))

    @cached_property
    def width(self) -> int:
        return self[0].tokens.shape[-1]

    @cached_property
    def sentence_means(self) -> torch.Tensor:
        """[sentences, width], from the highest layer."""
        means = torch.empty(len(self), self.width)
        for sentence in range(len(self)):
            means[sentence] = self[sentence].tokens[:, -1].float().mean(0)
        return means

    def _encode(self, passages: dict[bytes, Passage]) -> None:
        encoder = frozen_encoder(self.settings)

        def fill(keys: list[bytes]) -> None:
            encoded = encoder.encode([passages[key] for key in keys])
            self._cache.add(dict(zip(keys, encoded, strict=True)))

        list(in_parallel(fill, _fill_files(passages), f"Encoding with {self.settings.name}"))


def _fill_files(passages: dict[bytes, Passage]) -> Sequence[list[bytes]]:
    sizes = {key: sum(map(len, passage)) for key, passage in passages.items()}
    files: list[list[bytes]] = []
    room = 0
    for key in sorted(sizes, key=sizes.__getitem__):  # like lengths share batches
        if room <= 0:
            files.append([])
            room = WORDS_PER_FILE
        files[-1].append(key)
        room -= sizes[key]
    return files


def _passages(collection: Collection, settings: EncoderSettings) -> Iterator[Passage]:
    """Runs of whole sentences from one document, or one paragraph, which are encoded together."""
    for run in collection.paragraphs if settings.by_paragraph else collection.document_sentences:
        passage: Passage = ()
        for words in (collection.sentences[index].words for index in run):
            if passage and sum(map(len, passage)) + len(words) > settings.passage_words:
                yield passage
                passage = ()
            passage += (words,)
        if passage:
            yield passage
