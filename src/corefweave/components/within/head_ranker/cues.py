"""What spelling and position say about two head words, even if they are windows apart."""

from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np

from corefweave.components.within.head_ranker.windows import Sentences
from corefweave.text.quotations import quotation_numbers

# The columns of a word's cues. A run is the capitalised words around it, most often a name.
POSITION, SENTENCE, QUOTATION, WORD, STEM, PREVIOUS, RUN, RUN_START, INITIALS = range(9)
RUN_WORDS = slice(9, 13)
STEM_LETTERS = 4
GLUE = frozenset(["of", "for", "&", "-", "."])


def word_cues(sentences: Sentences) -> np.ndarray:
    """[words, cues]. Strings are hashed, and 0 is nothing."""
    rows = []
    for number, words in enumerate(sentences):
        runs = _runs(words)
        for previous, word, run in zip(["", *words], words, runs, strict=False):
            rows.append(
                (0, number, 0, _hash(word), _hash(word[:STEM_LETTERS]), _hash(previous), *run)
            )
    table = np.array(rows, np.int64)
    table[:, POSITION], table[:, QUOTATION] = np.arange(len(rows)), quotation_numbers(sentences)
    return table


@lru_cache(maxsize=1 << 18)
def _hash(word: str) -> int:
    return crc32(word.lower().encode(errors="replace"))


def _runs(words: Sequence[str]) -> list[tuple[int, ...]]:
    """For each word, the columns from RUN on."""
    size = RUN_WORDS.stop - RUN_WORDS.start
    runs = [(0,) * (RUN_WORDS.stop - RUN)] * len(words)
    groups: list[list[int]] = []
    for place in (place for place, word in enumerate(words) if word[0].isupper()):
        gap = place - groups[-1][-1] if groups else 0
        if gap == 1 or (gap == 2 and words[place - 1] in GLUE):
            groups[-1].append(place)
        else:
            groups.append([place])
    for group in groups:
        name = [words[place] for place in group]
        name = name[name[0] == "The" and len(name) > 1 :]
        initials = "".join(word if word.isupper() else word[0] for word in name)
        last = [*map(_hash, name[-size:]), *[0] * size][:size]
        row = _hash(" ".join(name)), _hash(name[0]), _hash(initials) * (len(initials) > 1), *last
        for place in group:
            runs[place] = row
    return runs
