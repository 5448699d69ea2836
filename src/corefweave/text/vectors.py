"""Token vectors for every sentence of a collection, encoded once and kept on disk."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from corefweave.config import EncoderSettings
from corefweave.layers import span_weights
from corefweave.progress import log, progress
from corefweave.storage import digest, replacing
from corefweave.text.collection import Collection
from corefweave.text.encoder import Encoder
from corefweave.text.hub import fingerprint

CACHE_VERSION = 1  # raise it when the same words come to be rendered or tokenized differently
WORDS_PER_SHARD = 8192  # the most work that an interruption can cost

Passage = tuple[tuple[str, ...], ...]


class SentenceStates(NamedTuple):
    tokens: torch.Tensor  # [tokens, layers, width], between its passage's two special tokens
    words: torch.Tensor  # [words, 2]: each word's first token and the one after its last

    def word_vectors(self) -> torch.Tensor:
        """[words, layers, width]: the mean of each word's tokens."""
        return torch.tensordot(span_weights(self.words, len(self.tokens)), self.tokens.float(), 1)

    def token_span(self, words: slice) -> tuple[int, int]:
        return int(self.words[words.start, 0]), int(self.words[words.stop - 1, 1])


class Vectors:
    """Indexed by sentence. Passages that the folder lacks are encoded into it at once.

    The folder holds shards that never change and are keyed by content, so runs can share it.
    """

    def __init__(self, collection: Collection, settings: EncoderSettings, folder: Path) -> None:
        self.settings = settings
        self._folder = folder / digest([CACHE_VERSION, fingerprint(settings.name), settings.layers])
        self._shard_of: dict[str, Any] = {}
        for path in sorted(self._folder.glob("*.safetensors")):
            self._open(path)

        self._places: list[tuple[str, slice]] = []  # each sentence's passage, and its words there
        missing = {}
        for passage in _passages(collection, settings.passage_words):
            key, first = digest(passage), 0
            for words in passage:
                self._places.append((key, slice(first, first + len(words))))
                first += len(words)
            if key not in self._shard_of:
                missing[key] = passage
        if missing:
            self._encode(missing)

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, sentence: int) -> SentenceStates:
        key, inside = self._places[sentence]
        tokens = self._shard_of[key].get_tensor(f"{key}.tokens")
        words = self._shard_of[key].get_tensor(f"{key}.words")[inside]
        first, stop = int(words[0, 0]), int(words[-1, 1])
        return SentenceStates(
            torch.cat([tokens[:1], tokens[first:stop], tokens[-1:]]), words - first + 1
        )

    def token_count(self, sentence: int) -> int:
        key, inside = self._places[sentence]
        words = self._shard_of[key].get_tensor(f"{key}.words")[inside]
        return int(words[-1, 1] - words[0, 0]) + 2

    @cached_property
    def width(self) -> int:
        return self[0].tokens.shape[-1]

    @cached_property
    def sentence_means(self) -> torch.Tensor:
        """[sentences, width], from the highest layer."""
        return torch.stack(
            [self[index].tokens[:, -1].float().mean(0) for index in range(len(self))]
        )

    def _open(self, path: Path) -> None:
        try:
            shard = safe_open(path, framework="pt")
        except SafetensorError:
            log.warning("%s is damaged; its passages will be encoded again.", path)
            path.unlink(missing_ok=True)
        else:
            names = shard.keys()
            self._shard_of |= {name.partition(".")[0]: shard for name in names}

    def _encode(self, passages: dict[str, Passage]) -> None:
        encoder = Encoder(self.settings.name)
        encoder.keep_lower(max(self.settings.layers))
        sizes = {key: sum(map(len, passage)) for key, passage in passages.items()}
        shards: list[list[str]] = []
        room = 0
        for key in sorted(sizes, key=sizes.__getitem__):  # like lengths need little padding
            if room <= 0:
                shards.append([])
                room = WORDS_PER_SHARD
            shards[-1].append(key)
            room -= sizes[key]

        for keys in progress(shards, f"Encoding with {self.settings.name}"):
            tokenized = encoder.tokenize([passages[key] for key in keys])
            states = encoder([tokens.ids for tokens in tokenized], self.settings.layers)
            tensors: dict[str, torch.Tensor] = {}
            for key, tokens, vectors in zip(keys, tokenized, states, strict=True):
                tensors |= {f"{key}.tokens": vectors.half().cpu(), f"{key}.words": tokens.words}
            path = self._folder / f"{digest(keys)}.safetensors"
            with replacing(path) as scratch:
                save_file(tensors, scratch)
            self._open(path)


def _passages(collection: Collection, most_words: int) -> Iterator[Passage]:
    """Runs of whole sentences from one document, which are encoded together."""
    for sentences in collection.document_sentences:
        passage: Passage = ()
        for words in (collection.sentences[index].words for index in sentences):
            if passage and sum(map(len, passage)) + len(words) > most_words:
                yield passage
                passage = ()
            passage += (words,)
        if passage:
            yield passage
