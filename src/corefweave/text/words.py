"""Words that do not depend on how a text was spaced.

"U.S. didn't" and "U . S . did n't" give the encoder the same string, so a model trained on a
tokenised corpus reads natural text alike.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from corefweave.documents import Span

SHAPES = 5
LONGEST_WORD = 64  # so that a sentence has a bounded number of tokens
_ACCENTS = "\u0300-\u036f\u0653-\u0655\u3099\u309a"  # that NFD splits from their letters
_WORD = re.compile(
    rf"\w[\w{_ACCENTS}]{{0,{LONGEST_WORD - 1}}}|``|''|-{{2,9}}|\S[{_ACCENTS}]{{0,3}}"
)
_PLAIN = {
    **dict.fromkeys(["``", "''", "“", "”", "„", "«", "»"], '"'),
    **dict.fromkeys(["‘", "’", "`", "´"], "'"),
    **dict.fromkeys(["--", "---", "–"], "—"),
}
_CLITICS = frozenset(["s", "t", "d", "m", "re", "ve", "ll"])
_NO_SPACE_BEFORE = frozenset(".,;:!?%)]}/-")
_NO_SPACE_AFTER = frozenset("([{$£€#@/-")


def find_words(text: str) -> list[Span]:
    """Each run of letters and digits is a word, and so is each other mark."""
    return [match.span() for match in _WORD.finditer(text)]


def composed(text: str) -> str:
    """With each accent as part of its letter, however the file was saved."""
    return unicodedata.normalize("NFC", text)


@lru_cache(maxsize=1 << 16)
def normalise(word: str) -> str:
    return _PLAIN.get(word) or composed(word)


@lru_cache(maxsize=1 << 16)
def shape(word: str) -> int:
    """One of SHAPES classes, by case and by what the word is made of."""
    if not word[0].isalpha():
        return int(word[0].isdigit())
    return 2 if not word[0].isupper() else 3 if len(word) > 1 and word.isupper() else 4


def render(words: Sequence[str]) -> tuple[str, list[Span]]:
    """The words with ordinary spacing, and where each one landed."""
    padded = ["", "", *words, "", ""]
    text, spans = "", []
    in_quote = False
    for index, word in enumerate(words):
        earlier, previous, _, following, later = padded[index : index + 5]
        attached = (
            not previous
            or word in _NO_SPACE_BEFORE
            or previous in _NO_SPACE_AFTER
            or (in_quote and '"' in (word, previous))
            or (word == "'" and (following.lower() in _CLITICS or previous.endswith("s")))
            or (previous == "'" and word.lower() in _CLITICS)
            or (word, following, later) == ("n", "'", "t")
            or (
                previous in ".,:"
                and earlier.isdigit()
                and word[0].isdigit()
                and (previous != "," or len(word) == 3)
            )
            or (previous == "." and len(earlier) == len(word) == 1 and following == ".")
        )
        text += word if attached else " " + word
        spans.append((len(text) - len(word), len(text)))
        in_quote ^= word == '"'
    return text, spans
