"""Sentence boundaries that come out alike for natural, hard-wrapped and tokenised text."""

import math
from collections.abc import Container, Sequence
from itertools import pairwise

from corefweave.documents import Span

WIDEST_WRAP = 132

_STOPS = frozenset(".!?…")
_CLOSERS = frozenset("\"')]")


def sentence_starts(
    text: str,
    spans: Sequence[Span],
    words: Sequence[str],
    abbreviations: Container[str],
    openers: Container[str],
) -> set[int]:
    """The indices of the words that begin a sentence."""
    paragraphs = paragraph_starts(text, spans)
    starts = set(paragraphs)
    in_quote = False
    for index in range(1, len(words)):
        in_quote ^= words[index - 1] == '"'
        closing = words[index] in _CLOSERS and (in_quote or words[index] != '"')
        if not closing and _follows_a_stop(words, index, in_quote, abbreviations, openers):
            starts.add(index)
        in_quote &= index not in paragraphs
    return starts


def paragraph_starts(text: str, spans: Sequence[Span]) -> set[int]:
    """The indices of the words that follow a line break, unless that only wraps a long line."""
    width = _wrap_width(text)
    starts = {0}
    line_start = 0
    for index, ((_, previous_end), (start, _)) in enumerate(pairwise(spans), start=1):
        if line_breaks := text.count("\n", previous_end, start):
            next_word = text[start : start + WIDEST_WRAP].split()[0]
            wrapped = previous_end - line_start + len(next_word) >= width
            if line_breaks > 1 or not (wrapped or next_word[0].islower()):
                starts.add(index)
            line_start = text.rfind("\n", 0, start) + 1
    return starts


def _wrap_width(text: str) -> float:
    """The width that a text is wrapped at, going by the lines that end in mid-sentence."""
    lines = [line.rstrip() for line in text.split("\n")]
    widths = [len(line) for line, following in pairwise(lines) if following.lstrip()[:1].islower()]
    return max(
        (width for width in widths if WIDEST_WRAP / 4 < width <= WIDEST_WRAP), default=math.inf
    )


def _follows_a_stop(
    words: Sequence[str],
    index: int,
    in_quote: bool,
    abbreviations: Container[str],
    openers: Container[str],
) -> bool:
    word, stop = words[index], index - 1
    if words[stop] == '"' and in_quote:
        return False
    while stop > max(0, index - 4) and words[stop] in _CLOSERS:
        stop -= 1
    if words[stop] not in _STOPS or not (word[0].isupper() or word == '"'):
        return False
    before = words[stop - 1] if stop else ""
    is_initial = len(before) == 1 and before.isalpha() and words[stop - 2] != "'"
    return (
        words[stop] != "." or word in openers or not (is_initial or before.lower() in abbreviations)
    )
