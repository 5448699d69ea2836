"""English, with lemmas and function words from spaCy's look-up tables."""

from functools import cache, lru_cache
from typing import Any

from corefweave.text.lang.base import Language


class English(Language):
    letters = "[A-Za-z]"
    prepositions = frozenset(
        "of in on at for from with to by into near over about after off up out down".split()
    )
    kmeans_stop_words = "english"
    pronoun_classes = (
        "he him his himself".split(),
        "she her hers herself".split(),
        "it its itself".split(),
        "they them their theirs themselves".split(),
        "i me my we us our you your".split(),
        "this that these those".split(),
        "who whom whose which where".split(),
    )
    opener_classes = (
        ("the", "this", "that"),
        ("a", "an", "another"),
        ("to", "will", "would", "could", "may"),
    )
    endings = ("s", "ed", "ing")

    def lemma(self, word: str) -> str:
        return _lemma(word)

    def match_form(self, word: str) -> str:
        return word.lower()

    def is_content(self, word: str) -> bool:
        return _is_content(word)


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
def _lemma(word: str) -> str:
    lowered = word.lower()
    return _lemma_table().get(lowered, lowered).lower()


@lru_cache(maxsize=1 << 18)
def _is_content(word: str) -> bool:
    return word[0].isalnum() and word.lower() not in _stop_words()
