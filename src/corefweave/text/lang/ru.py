"""Russian: razdel's tokens and sentences, and pymorphy3's lemmas and tags."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from corefweave.documents import Span
from corefweave.text.lang.base import Language
from corefweave.text.sentences import paragraph_starts
from corefweave.text.words import LONGEST_WORD

LEAST_LIKELY_READING = 0.15
_ACCENTED = re.compile("(\\w)[\u0300-\u036f]+")


class Russian(Language):
    code = "ru"
    letters = "[А-Яа-яЁё]"
    sample_texts = (
        "Паром затонул в пятницу у острова. Спасатели нашли капитана парома Марию Линд. "
        "Она сказала, что паром ударился о скалу, и поблагодарила их.",
        "Мэр города открыл новую школу. Он сказал, что школа примет детей осенью, "
        "и поздравил их родителей.",
    )

    def find_words(self, text: str) -> list[Span]:
        import razdel  # only where Russian is read

        return [
            (start, min(start + LONGEST_WORD, token.stop))
            for token in razdel.tokenize(_without_accents(text))
            for start in range(token.start, token.stop, LONGEST_WORD)
        ]

    def sentence_starts(self, text: str, spans: Sequence[Span], words: Sequence[str]) -> set[int]:
        import razdel

        offsets = [start for start, _ in spans]
        starts = set()
        for first, stop in pairwise(sorted({*paragraph_starts(text, spans), len(spans)})):
            paragraph = text[offsets[first] : spans[stop - 1][1]]
            starts |= {
                bisect_left(offsets, offsets[first] + sentence.start)
                for sentence in razdel.sentenize(_without_accents(paragraph))
            }
        return starts

    def lemma(self, word: str) -> str:
        return _analyse(word)[0]

    def tags(self, word: str) -> tuple[str, ...]:
        return _analyse(word)[1]

    def is_pronoun(self, word: str) -> bool:
        return not {"NPRO", "Apro"}.isdisjoint(self.tags(word))


def _without_accents(text: str) -> str:
    """Of the same length. razdel would cut a word at a decomposed "й", or at a stress mark."""
    return _ACCENTED.sub(lambda found: found[1] * len(found[0]), text)


@cache
def _analyser() -> Any:
    import pymorphy3  # slow to import

    return pymorphy3.MorphAnalyzer()


@lru_cache(maxsize=1 << 18)
def _analyse(word: str) -> tuple[str, tuple[str, ...]]:
    """The likeliest lemma, and the tags of every likely reading."""
    best, *others = _analyser().parse(word.replace("\u0301", ""))
    likely = [best, *(other for other in others if other.score >= LEAST_LIKELY_READING)]
    tags = {str(tag) for reading in likely for tag in reading.tag.grammemes}
    return best.normal_form.replace("ё", "е"), tuple(sorted(tags))
