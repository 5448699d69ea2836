"""A mention's words, neighbours and vectors, as the story linker compares them."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate
from math import log
from typing import NamedTuple

import numpy as np

from corefweave.components.entities import Traits
from corefweave.components.state import State
from corefweave.components.vectors import unpacked
from corefweave.components.within.head_ranker.labels import TAGS
from corefweave.storage.sharing import recent
from corefweave.storage.spill import view_of
from corefweave.text.words import composed

ALONE, IN_CONTEXT = range(2)  # a mention's vectors
AROUND = 2  # sentences on each side, that make a passage
NEAR = 4  # other mentions of its sentence
_YEAR = re.compile(r"(?:1\d|20)\d\d")


class _Sentence(NamedTuple):
    lemmas: list[str]  # of its content words
    lemmas_before: list[int]  # each word, and the end
    lemma_at: dict[int | None, str]  # of every word, by its offset
    names: list[str]
    numbers: list[str]
    entities: list[int]


class _Vectors(NamedTuple):
    first: int  # the number of the document's first mention
    mentions: np.ndarray  # [mentions, 2, width], packed, since some steps want few of them
    sentences: np.ndarray


@cache
def one_hot(tag: str, value: str | None) -> dict[str, float]:
    return {f"{tag} {option}": option == value for option in TAGS[tag]}


class Wording:
    """What a sentence or a document shares among its mentions is worked out once."""

    def __init__(self, state: State, traits: Sequence[Traits]) -> None:
        self._collection, self._traits = state.collection, traits
        self._vectors = state.document_attributes["vectors"]
        self._sentence_vectors = state.document_attributes["sentence_vectors"]
        self._sentence = recent(self._read_sentence, 4096)
        self.passage = recent(self._passage, 4)
        self._document = recent(self._read_vectors, 4)

    def lemma_at(self, mention: int, offset: int | None) -> str:
        """Empty outside the mention's sentence."""
        return self._sentence(self._collection.mentions[mention].sentence).lemma_at.get(offset, "")

    def years(self, sentence: int) -> frozenset[str]:
        return frozenset(filter(_YEAR.fullmatch, self._collection.sentences[sentence].words))

    def bags(self, mentions: Sequence[int], chains: Sequence[int]) -> dict[str, list[str]]:
        bags, *others = (self._bags(number, chains) for number in mentions)
        return {k: sum((b[k] for b in others), v) for k, v in bags.items()} if others else bags

    def vectors(self, mentions: Sequence[int]) -> dict[str, np.ndarray]:
        first, head = self._collection.mentions[mentions[0]], self._traits[mentions[0]].head
        others = [n for n in self._collection.sentence_mentions[first.sentence] if n != mentions[0]]
        others.sort(key=lambda n: abs(self._traits[n].head - head))
        position = self._collection.sentences[first.sentence].position
        return {
            "word": self.mean(first.document, mentions, ALONE),
            "context": self.mean(first.document, mentions, IN_CONTEXT),
            "sentence": unpacked(self._document(first.document).sentences[position]),
            "near": self.mean(first.document, others[:NEAR], ALONE),
        }

    def mean(self, document: int, mentions: Sequence[int], layer: int) -> np.ndarray:
        """Zero for no mention."""
        first, table, _ = self._document(document)
        if len(mentions) == 1:
            return unpacked(table[mentions[0] - first, layer])
        rows = unpacked(table[[number - first for number in mentions], layer])
        return np.add.reduce(rows) / max(len(mentions), 1)

    def flags(self, number: int) -> dict[str, float]:
        mention, traits = self._collection.mentions[number], self._traits[number]
        sentence, start = self._collection.sentences[mention.sentence], mention.words.start
        openers = {word.lower() for word in sentence.words[max(start - 1, 0) : start + 1]}
        classes = self._collection.language.opener_classes
        return {
            **one_hot("role", traits.role),
            **{f"after {words[0]}": not openers.isdisjoint(words) for words in classes},
            "is a noun": traits.form == "noun",
            "earliness": 1 / (1 + sentence.position),
            "sentence length": log(len(sentence.words)),
            "is quoted": sentence.words[:start].count('"') % 2,
        }

    def _bags(self, number: int, chains: Sequence[int]) -> dict[str, list[str]]:
        mention, traits = self._collection.mentions[number], self._traits[number]
        sentence, words = self._sentence(mention.sentence), self._collection.mention_words(mention)
        start, stop = (sentence.lemmas_before[n] for n in (mention.words.start, mention.words.stop))
        before, after = sentence.lemmas[:start][::-1], sentence.lemmas[stop:]
        head, chain = sentence.lemma_at.get(traits.head, ""), chains[number]
        text = self._collection.documents[mention.document].text
        return {
            "head": [head],
            "stem": [head[:4]],
            "spelling": _trigrams(text[slice(*traits.core)].lower()),
            "phrase": sentence.lemmas[start:stop],
            "whole": [" ".join(words).lower()],
            "numbers": [word for word in words if word[0].isdigit()],
            "before": before[:2],
            "after": after[:2],
            "window 1": before[:1] + after[:1],
            "window 3": before[:3] + after[:3],
            "window 7": before[:7] + after[:7],
            "sentence": before + after,
            "sentence names": sentence.names,
            "sentence numbers": sentence.numbers,
            "company": [str(chains[n]) for n in sentence.entities if chains[n] != chain],
        }

    def _passage(self, sentence: int) -> tuple[frozenset[str], frozenset[str]]:
        """Its names and numbers, and all its content words."""
        inside = self._collection.document_sentences[self._collection.sentences[sentence].document]
        near = range(sentence - AROUND, sentence + AROUND + 1)
        read = [self._sentence(number) for number in near if number in inside]
        names = frozenset[str]().union(*(one.names + one.numbers for one in read))
        return names, frozenset[str]().union(*(one.lemmas for one in read))

    def _read_sentence(self, number: int) -> _Sentence:
        language, sentence = self._collection.language, self._collection.sentences[number]
        words, mentions = sentence.words, self._collection.sentence_mentions[number]
        return _Sentence(
            language.content_lemmas(words),
            list(accumulate(map(language.is_content, words), initial=0)),
            dict(zip(sentence.offsets, map(language.lemma, words), strict=True)),
            language.name_lemmas(words[1:]),
            [word for word in words if word[0].isdigit()],
            [n for n in mentions if self._collection.mentions[n].kind == "entity"],
        )

    def _read_vectors(self, document: int) -> _Vectors:
        numbers = self._collection.document_mentions[document]
        rows, means = (
            np.frombuffer(view_of(column[document]), np.int8)
            for column in (self._vectors, self._sentence_vectors)
        )
        rows = rows.reshape(len(numbers), 2, -1)
        return _Vectors(numbers.start, rows, means.reshape(-1, rows.shape[2]))


@lru_cache(maxsize=1 << 14)
def _trigrams(word: str) -> list[str]:
    spaced = f" {composed(word)} "
    return [spaced[start : start + 3] for start in range(len(spaced) - 2)]
