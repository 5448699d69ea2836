"""Sentence boundaries that come out alike for natural, hard-wrapped and tokenised text."""

import math
import re
from bisect import bisect_left
from collections.abc import Container, Sequence
from itertools import pairwise

from corefweave.documents import Span
from corefweave.text.words import composed

WIDEST_WRAP = 132

_STOPS = frozenset(".!?…")
_CLOSERS = frozenset("\"')]")
_DECORATION = re.compile(
    r"(?P<block></?(?:p|br|div|li|h[1-6]|tr|td)\b[^<>\n]{0,200}>)"
    r"|(?P<tag></?[a-z]{1,12}(?: [a-z-]+=[^<>\n]{0,300})? ?/?>)"
    r"|(?P<emoji>[\U0001f000-\U0001faff\u2600-\u27bf\u2b00-\u2bff\ufe0f\u200d]+)",
    re.IGNORECASE,
)


def sentence_starts(
    text: str,
    spans: Sequence[Span],
    words: Sequence[str],
    abbreviations: Container[str],
    openers: Container[str],
) -> set[int]:
    """The indices of the words that begin a sentence."""
    paragraphs = paragraph_starts(text, spans)
    # Tags and emoji stay with the sentence before them, and the rest is read as if without them.
    if skipped := _decorations(text, spans):
        kept = [index for index in range(len(words)) if index not in skipped]
        inner = {bisect_left(kept, start) for start in paragraphs}
        found = _after_stops([words[index] for index in kept], inner, abbreviations, openers)
        after_emoji = (n for n in kept if skipped.get(n - 1) == "emoji" and words[n] in openers)
        after_block = (b for a, b in pairwise(kept) if "block" in map(skipped.get, range(a, b)))
        return paragraphs.union(map(kept.__getitem__, found), after_emoji, after_block)
    return paragraphs | _after_stops(words, paragraphs, abbreviations, openers)


def _decorations(text: str, spans: Sequence[Span]) -> dict[int, str | None]:
    """The words that are part of a tag or an emoji, each with which of those it is."""
    return {
        index: found.lastgroup
        for found in _DECORATION.finditer(text)
        for index in range(*(bisect_left(spans, (edge,)) for edge in found.span()))
    }


def _after_stops(
    words: Sequence[str],
    paragraphs: Container[int],
    abbreviations: Container[str],
    openers: Container[str],
) -> set[int]:
    starts, in_quote = set(), False
    for index in range(1, len(words)):
        in_quote ^= words[index - 1] == '"'
        closing = words[index] in _CLOSERS and (in_quote or words[index] != '"')
        may_end = not closing and not words[index - 1][0].isalnum()
        if may_end and _follows_a_stop(words, index, in_quote, abbreviations, openers):
            starts.add(index)
        in_quote &= index not in paragraphs
    return starts


def paragraph_starts(text: str, spans: Sequence[Span]) -> set[int]:
    """The indices of the words that follow a line break, unless that only wraps a long line."""
    width = _wrap_width(text)
    starts = {0}
    line_start = 0
    for index in sorted({bisect_left(spans, (gap.end(),)) for gap in re.finditer("\n", text)}):
        if 0 < index < len(spans):
            previous_end, start = spans[index - 1][1], spans[index][0]
            next_word = text[start : start + WIDEST_WRAP].split()[0]
            wrapped = len(composed(text[line_start:previous_end] + next_word)) >= width
            if text.count("\n", previous_end, start) > 1 or not (wrapped or next_word[0].islower()):
                starts.add(index)
            line_start = text.rfind("\n", 0, start) + 1
    return starts


def _wrap_width(text: str) -> float:
    """The width that a text is wrapped at, going by the lines that end in mid-sentence."""
    lines = [line.rstrip() for line in composed(text).split("\n")]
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
