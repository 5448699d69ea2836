"""Russian: razdel's tokens and sentences, and pymorphy3's lemmas and tags."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

import razdel

from corefweave.documents import Span
from corefweave.text.language import Language
from corefweave.text.sentences import paragraph_starts
from corefweave.text.words import LONGEST_WORD

LEAST_LIKELY_READING = 0.15


class Russian(Language):
    def find_words(self, text: str) -> list[Span]:
        return [
            (start, min(start + LONGEST_WORD, token.stop))
            for token in razdel.tokenize(text)
            for start in range(token.start, token.stop, LONGEST_WORD)
        ]

    def sentence_starts(self, text: str, spans: Sequence[Span], words: Sequence[str]) -> set[int]:
        offsets = [start for start, _ in spans]
        starts = set()
        for first, stop in pairwise(sorted({*paragraph_starts(text, spans), len(spans)})):
            paragraph = text[offsets[first] : spans[stop - 1][1]]
            starts |= {
                bisect_left(offsets, offsets[first] + sentence.start)
                for sentence in razdel.sentenize(paragraph)
            }
        return starts

    def lemma(self, word: str) -> str:
        return _analyse(word)[0]

    def tags(self, word: str) -> tuple[str, ...]:
        return _analyse(word)[1]


@cache
def _analyser() -> Any:
    import pymorphy3  # slow to import

    return pymorphy3.MorphAnalyzer()


@lru_cache(maxsize=1 << 18)
def _analyse(word: str) -> tuple[str, tuple[str, ...]]:
    """The likeliest lemma, and the tags of every likely reading."""
    best, *others = _analyser().parse(word)
    likely = [best, *(other for other in others if other.score >= LEAST_LIKELY_READING)]
    tags = {str(tag) for reading in likely for tag in reading.tag.grammemes}
    return best.normal_form.replace("ё", "е"), tuple(sorted(tags))
