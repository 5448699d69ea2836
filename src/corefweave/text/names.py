"""Names in a form that can be compared, and what two of them say of each other."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

LEAST_LIKENESS = 0.8  # of two spellings of one word
# Letters that Unicode does not split into a base and an accent.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)

Words = tuple[str, ...]
Alike = Callable[[str, str], bool]


class Name(NamedTuple):
    words: Words  # folded, and without titles, articles or legal forms
    gender: str | None = None  # as a title shows it
    is_titled: bool = False
    is_acronym: bool = False


class FoundName(NamedTuple):
    """A name that a language's rules have found in a document."""

    sentence: int
    words: range
    type: str
    name: Name
    label: str  # as a dictionary would give it
    cases: frozenset[str]  # that it can be in here


@lru_cache(maxsize=1 << 18)
def fold(word: str) -> str:
    """Without case or accents."""
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(c for c in letters if not unicodedata.combining(c)).translate(_PLAIN)


def are_spelt_alike(one: str, other: str, least: int = 5) -> bool:
    """A word with fewer than the `least` letters must be the same."""
    if one == other or min(len(one), len(other)) < least:
        return one == other
    return SequenceMatcher(None, min(one, other), max(one, other)).ratio() >= LEAST_LIKENESS


def is_headline(words: Sequence[str]) -> bool:
    """One in title case or capitals, where a capital does not show a name."""
    long = [word for word in words if len(word) > 3 and word.isalpha()]
    return len(long) > 2 and not any(map(str.islower, long)) and words[-1] != "."


def is_within(short: Words, long: Words, alike: Alike = str.__eq__) -> bool:
    """Whether the long name has the short one's words, in their order."""
    rest = iter(long)
    return all(any(alike(word, other) for other in rest) for word in short)


def abbreviates(short: Words, long: Words, small_words: Iterable[str] = ()) -> bool:
    """Whether an acronym takes the start of each word: "FBI", "MoD", "Ofcom"."""
    if len(short) != 1 or len(long) < 2 or short[0] in long:
        return False
    optional, places = set(small_words), {0}
    for word in long:
        places = {
            place + size
            for place in places
            for size in range(word not in optional, min(len(word), 3) + 1)
            if short[0].startswith(word[:size], place)
        }
    return len(short[0]) in places


def fullest(names: Iterable[Sequence[str]]) -> Words:
    return max(map(tuple, names), key=lambda name: (len(name), sum(map(len, name)), name))
