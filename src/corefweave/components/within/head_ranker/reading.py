"""One pass of the ranker over a document: all that it says, before any decision is made."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from corefweave.components.vectors import packed
from corefweave.components.within.head_ranker.cues import SENTENCE, word_cues
from corefweave.components.within.head_ranker.windows import Sentences, cut_windows
from corefweave.documents import KINDS
from corefweave.encoders.tokenizer import Tokenizer
from corefweave.nn.threads import Result, Task

ENTITY = KINDS.index("entity")
LEAST_HEAD_LOGIT = -1.0
LEAST_PAIR_LOGIT = -4.5
REACH = 256  # heads back to the furthest antecedent, about 900 words; names link further
HEADS_PER_PASS = 64
MOST_PASSES_ALONE = 100


class Reader(Protocol):
    """A trained ranker on some back end. The modules of `passes` say what the arrays are."""

    tokenizer: Tokenizer
    key: str  # all that its results depend on, besides the code

    def read_window(self, *arrays: np.ndarray) -> Sequence[np.ndarray]: ...

    def score_pairs(self, *arrays: np.ndarray) -> Sequence[np.ndarray]: ...

    def map(
        self, work: Callable[[Task], Result], tasks: Sequence[Task], label: str
    ) -> Iterator[Result]:
        """Share out tasks that call it."""


class Reading(NamedTuple):
    """The first five have a row for each word that may be a head."""

    words: np.ndarray  # its number in the document
    logits: np.ndarray  # [heads, KINDS]
    tags: np.ndarray  # [heads, TAGS]
    pointers: np.ndarray  # [heads, POINTERS]: words of the document
    vectors: np.ndarray  # [heads, 2, bytes], packed: the word by itself, and in its context
    sentences: np.ndarray  # [sentences, bytes], packed
    pairs: np.ndarray  # [pairs, 2]: rows of an antecedent and an anaphor; others are hopeless
    pair_logits: np.ndarray


def read(reader: Reader, sentences: Sentences, wanted: Sequence[int] = ()) -> Reading:
    """The `wanted` words are taken for heads, whatever the ranker thinks of them.

    Each window is encoded alone, so that no other text can change its rounding.
    """
    cues = word_cues(sentences)
    is_wanted = np.zeros(len(cues), bool)
    is_wanted[list(wanted)] = True
    windows = list(cut_windows(reader.tokenizer, sentences))
    firsts = np.cumsum([0, *(len(window.words) for window in windows)]).tolist()

    def read_window(number: int) -> tuple[np.ndarray, ...]:
        first, inside = firsts[number], slice(firsts[number], firsts[number + 1])
        asked = np.append(True, is_wanted[inside][1:])  # ONNX cannot describe no head at all
        heads, pointers, *rest = reader.read_window(*windows[number], cues[inside, SENTENCE], asked)
        return heads + first, pointers + first, *rest

    parts = _each(reader, read_window, range(len(windows)))
    words, pointers, logits, tags, alone, top, lower = map(np.concatenate, zip(*parts, strict=True))
    rows = np.flatnonzero((logits[:, ENTITY] > LEAST_HEAD_LOGIT) | is_wanted[words])
    scored = [(np.zeros((0, 2), int), np.zeros(0, np.float32))]
    scored += _pairs(reader, top[rows], cues[words[rows]])
    pairs, pair_logits = map(np.concatenate, zip(*scored, strict=True))
    sizes = np.bincount(cues[:, SENTENCE])
    means = np.add.reduceat(lower, sizes.cumsum() - sizes) / sizes[:, None]
    vectors = packed(np.stack([alone, lower[words]], axis=1))
    return Reading(words, logits, tags, pointers, vectors, packed(means), rows[pairs], pair_logits)


def _pairs(
    reader: Reader, vectors: np.ndarray, cues: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """A few anaphors at a time, each against those within reach, so that the time is linear."""
    heads = vectors, cues, np.arange(len(vectors))

    def score(start: int) -> tuple[np.ndarray, np.ndarray]:
        later, earlier = (
            [part[first : start + HEADS_PER_PASS] for part in heads]
            for first in (start, max(start - REACH, 0))
        )
        (logits,) = reader.score_pairs(*later, *earlier)
        gaps = later[2][:, None] - earlier[2]
        rows, columns = np.nonzero((logits > LEAST_PAIR_LOGIT) & (gaps > 0) & (gaps <= REACH))
        return np.stack([earlier[2][columns], later[2][rows]], 1), logits[rows, columns]

    return _each(reader, score, range(0, len(vectors), HEADS_PER_PASS))


def _each(reader: Reader, work: Callable[[int], Result], passes: range) -> Iterator[Result]:
    """Documents share the cores, so a long one would be left with one."""
    is_long = len(passes) > MOST_PASSES_ALONE
    return reader.map(work, passes, "Reading a long text") if is_long else map(work, passes)
