"""What spelling and position say about two head words, even if they are windows apart."""

from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np
import torch
from torch import Tensor

from corefweave.components.within.head_ranker.windows import Sentences, quotation_numbers

# The columns of a word's cues. A run is the capitalised words around it, most often a name.
POSITION, SENTENCE, QUOTATION, WORD, STEM, PREVIOUS, RUN, RUN_START, INITIALS = range(9)
RUN_WORDS = slice(9, 13)
MATCHES = 15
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


def matches(later: Tensor, earlier: Tensor) -> Tensor:
    """From [texts, heads, cues] twice, to [texts, later, earlier, MATCHES]."""
    one, other = later[:, :, None], earlier[:, None]

    def same(mine: int, theirs: int) -> Tensor:
        return (one[..., mine] == other[..., theirs]) & (one[..., mine] != 0)

    both_named = (one[..., RUN] != 0) & (other[..., RUN] != 0)
    same_sentence = one[..., SENTENCE] == other[..., SENTENCE]
    columns = [
        *(same(cue, cue) for cue in (WORD, STEM, PREVIOUS, RUN, RUN_START, QUOTATION)),
        same(WORD, WORD) & same(PREVIOUS, PREVIOUS),
        same(WORD, PREVIOUS) | same(PREVIOUS, WORD),
        same(INITIALS, INITIALS) & ~same(RUN, RUN),
        (one[..., WORD, None] == other[..., RUN_WORDS]).any(-1),
        (one[..., RUN_WORDS] == other[..., WORD, None]).any(-1),
        both_named,
        same_sentence & same(RUN, RUN),
        same_sentence,
        (one[..., QUOTATION] != 0) != (other[..., QUOTATION] != 0),
    ]
    return torch.stack(columns, dim=-1)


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
