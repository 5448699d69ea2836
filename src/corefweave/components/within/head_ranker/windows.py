"""Sentences as the encoder reads them: in windows, each after a little of the text before it."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import ceil
from typing import NamedTuple

import numpy as np

from corefweave.encoders.tokenizer import Tokenizer
from corefweave.text.quotations import quotation_numbers
from corefweave.text.words import SHAPES, shape

CONTEXT_SHARE = 1 / 8  # of a window, kept for the text before it
MARKS = 1 + 4 * SHAPES  # a word's shape, whether it is quoted, and whether it opens a sentence

Sentences = Sequence[Sequence[str]]


class Window(NamedTuple):
    ids: np.ndarray  # [tokens], the two special tokens included
    marks: np.ndarray  # [tokens]: what an uncased encoder cannot see, or any can lose track of
    words: np.ndarray  # [words, 2]: each word's first token and the one after its last


def cut_windows(tokenizer: Tokenizer, sentences: Sentences) -> Iterator[Window]:
    """Windows of about one size, which hold each word once. They end where sentences do, unless a
    sentence alone overfills one."""
    tokenized = [tokenizer([words]) for words in sentences]
    pieces = [tokens.ids[1:-1] for tokens in tokenized]
    starts = list(accumulate(map(len, pieces), initial=0))
    spans = np.concatenate(
        [tokens.words - 1 + start for tokens, start in zip(tokenized, starts, strict=False)]
    )
    opening, closing = tokenized[0].ids[[0, -1]].tolist()
    ids = np.concatenate([*pieces, [closing]])  # one more, which a word without tokens may borrow
    opens = np.array([place == 0 for words in sentences for place in range(len(words))])
    shapes = np.array([shape(word) for words in sentences for word in words])
    word_marks = 1 + 4 * shapes + 2 * (quotation_numbers(sentences) > 0) + opens
    marks = word_marks[(np.searchsorted(spans[:, 0], np.arange(len(ids)), "right") - 1).clip(0)]

    room = tokenizer.max_tokens - 2
    context = int(room * CONTEXT_SHARE)
    for first, stop in _word_ranges(spans, opens, room, room - context):
        start = max(spans[first, 0] - context, 0)
        end = min(spans[stop - 1, 1], start + room)
        yield Window(
            np.concatenate([[opening], ids[start:end], [closing]]),
            np.pad(marks[start:end], 1),
            spans[first:stop].clip(max=[end - 1, end]) - start + 1,
        )


def _word_ranges(
    spans: np.ndarray, opens: np.ndarray, room: int, later_room: int
) -> Iterator[tuple[int, int]]:
    starts, ends = np.ascontiguousarray(spans.T)
    openers, first = np.flatnonzero(opens), 0
    while first < len(spans):
        left, most = ends[-1] - starts[first], later_room if first else room
        stop = len(spans)
        if left > most:
            even = left / ceil(left / later_room)
            wanted, fitting = np.searchsorted(ends, starts[first] + np.array([even, most]), "right")
            near = openers[slice(*np.searchsorted(openers, [first, fitting], "right"))]
            stop = near[np.abs(near - wanted).argmin()] if len(near) else max(fitting, first + 1)
        yield first, stop
        first = stop
