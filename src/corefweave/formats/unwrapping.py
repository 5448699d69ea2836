"""Joining the lines of a typeset text into paragraphs, and its broken words into words."""

import re
from functools import cache
from itertools import pairwise

NEIGHBOURS = 4  # lines on either side, which show the column's width
NARROWEST_COLUMN = 25  # characters
# Letters differ in width, so a full line may have only this share of the longest one's characters.
FULL, FULL_AFTER_STOP = 0.8, 0.95
HYPHENS, SOFT_HYPHEN = ("-", "\u2010"), "\xad"
CONJUNCTIONS = frozenset("and or und oder и или".split())  # "pre- and post-war"

_WORD = re.compile(r"\w+(?:-\w+)*")
_BROKEN_WORD = re.compile(r"\b\w+[-\u2010\xad]\n\w+")
_STOP = re.compile(r"[.!?…:][\"'”’»)\]]*\d{0,2}$")  # a footnote's number may follow it
# However short the line, "in New" runs on into "Jersey."
_CUT_NAME = re.compile(r" [a-z]{1,4} [A-Z][a-z]+\n[A-Z][a-z]+[.;]")
_BULLET = re.compile(r"[•◦▪■●\uf0b7]|[-*] ")
_ITEM_NUMBER = re.compile(r"\(?(\d\d?|[a-z])[.)] ")


class Unwrapper:
    """Unwraps parts of one file, whose other words show which hyphens belong to the spelling."""

    def __init__(self, text: str) -> None:
        words = _WORD.findall(_BROKEN_WORD.sub(" ", text).lower().replace("\u2010", "-"))
        self._words = {part for word in words for part in (word, *word.split("-"))}
        self._compounds = {pair for word in words for pair in pairwise(word.split("-"))}

    def unwrap(self, text: str) -> str:
        """Each paragraph becomes one line, with a blank one before the next."""
        lines, parts = text.split("\n"), []
        for number, (line, following) in enumerate(pairwise([*lines, ""])):
            nearby = lines[max(0, number - NEIGHBOURS) : number + NEIGHBOURS + 1]
            if line and following and _runs_on(line, following, max(map(len, nearby))):
                parts.append(self._before(line, following))
            elif line:
                parts.append(f"{line}\n\n")
        return "".join(parts).replace(SOFT_HYPHEN, "").strip()

    def _before(self, line: str, following: str) -> str:
        """The line as it stands before the following one: with a space, a hyphen or neither."""
        if line.endswith(SOFT_HYPHEN) or (line.endswith(("—", "–")) and line[-2:-1].strip()):
            return line
        if not _ends_in_hyphen(line):
            return f"{line} "
        left, right = re.split(r"\W", line[:-1])[-1], re.split(r"\W", following)[0]
        if right in CONJUNCTIONS and (left + right).lower() not in self._words:
            return f"{line} "
        return line if self._is_compound(left, right) else line[:-1]

    def _is_compound(self, left: str, right: str) -> bool:
        if not (left.isalpha() and right.isalpha()) or right[0].isupper() != left[-1].isupper():
            return True  # "5-year", "Kilroy-Silk", "UN-backed"
        left, right = left.lower(), right.lower()
        if (left, right) in self._compounds:
            return True
        if self._is_word(left + right):
            return False
        return f"{left}-{right}" in _english_words() or (
            self._is_word(left) and self._is_word(right)
        )

    def _is_word(self, word: str) -> bool:
        return word in self._words or word in _english_words()


def _runs_on(line: str, following: str, width: int) -> bool:
    """Whether the line ends only because the next word did not fit on it."""
    has_stop = bool(_STOP.search(line[-10:]))
    if _BULLET.match(following) or (has_stop and _ITEM_NUMBER.match(following)):
        return False
    if _ends_in_hyphen(line) or line.endswith(SOFT_HYPHEN) or following[0].islower():
        return True
    if not has_stop and _CUT_NAME.search(f"{line[-40:]}\n{following[:40]}"):
        return True
    needed = len(line) + 1 + len(following.partition(" ")[0])
    return needed >= max(NARROWEST_COLUMN, width * (FULL_AFTER_STOP if has_stop else FULL))


def _ends_in_hyphen(line: str) -> bool:
    return line.endswith(HYPHENS) and bool(line[-2:-1].strip())


@cache
def _english_words() -> frozenset[str]:
    import spacy_lookups_data
    from spacy.lang.en.stop_words import STOP_WORDS  # slow to import
    from spacy.util import load_language_data

    lemmas, forms = (
        load_language_data(spacy_lookups_data.en[table])
        for table in ("lemma_index", "lemma_lookup")
    )
    return frozenset(STOP_WORDS).union(forms, *lemmas.values())
