"""English lemmas and function words, from spaCy's look-up tables."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any

PREPOSITIONS = frozenset(
    "of in on at for from with to by into near over about after off up out down".split()
)


@cache
def _lemma_table() -> Any:
    from spacy.lookups import load_lookups  # slow to import

    return load_lookups("en", ["lemma_lookup"]).get_table("lemma_lookup")


@cache
def _stop_words() -> frozenset[str]:
    from spacy.lang.en.stop_words import STOP_WORDS  # slow to import

    # Single letters and the like are what is left of "n't", "'s" and "we'll".
    return frozenset({*STOP_WORDS, "s", "t", "n", "d", "m", "ll", "ve", "don", "didn"})


@lru_cache(maxsize=1 << 18)
def lemma(word: str) -> str:
    lowered = word.lower()
    return _lemma_table().get(lowered, lowered).lower()


@lru_cache(maxsize=1 << 18)
def is_content(word: str) -> bool:
    return word[0].isalnum() and word.lower() not in _stop_words()


def content_lemmas(words: Iterable[str]) -> list[str]:
    return [lemma(word) for word in words if is_content(word)]


def name_lemmas(words: Iterable[str]) -> list[str]:
    """Capitalised words and numbers, which tell one incident from a similar one."""
    return content_lemmas(word for word in words if not word[0].islower())


def head_index(words: Sequence[str]) -> int:
    """The last content word before any preposition: "leader of the sect", "checked into"."""
    head = None
    for index, word in enumerate(words):
        if head is not None and word.lower() in PREPOSITIONS and words[index - 1] != "-":
            break
        if is_content(word):
            head = index
    if head is None:  # a pronoun, or "made up"
        return next((index for index, word in enumerate(words) if word[0].isalnum()), 0)
    return head
