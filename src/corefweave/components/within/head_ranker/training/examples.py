"""A training text as labels on words. All that its corpus leaves open is marked unknown."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from corefweave.components.within.head_ranker.labels import POINTER_REACH, POINTERS, TAGS, UNKNOWN
from corefweave.components.within.head_ranker.windows import Sentences
from corefweave.documents import KINDS

# The columns of a word's labels.
IS_HEAD, CHAIN = slice(len(KINDS)), len(KINDS)
TAG_COLUMNS = slice(CHAIN + 1, CHAIN + 1 + len(TAGS))
POINTER_COLUMNS = slice(TAG_COLUMNS.stop, TAG_COLUMNS.stop + len(POINTERS))
COLUMNS = {name: column for column, name in enumerate([*KINDS, "chain", *TAGS, *POINTERS])}
NEW = -1  # the origin of a word that a variant put in

EXCERPT_WORDS = (900, 900, 300, 300, 50)  # short ones too, for users' texts of two sentences
LONGEST_UNCUT = 150


class Name(NamedTuple):
    first: int
    head: int
    stop: int
    type: str | None
    plural: bool


class Example(NamedTuple):
    sentences: Sentences
    labels: np.ndarray  # [words, COLUMNS]
    origins: np.ndarray  # [words]: the word that each stands for, numbered through all the texts
    corpus: str = ""
    convention: int = 0

    @property
    def words(self) -> list[str]:
        return [word for sentence in self.sentences for word in sentence]

    @property
    def starts(self) -> list[int]:
        """Each sentence's first word, and then the number of words."""
        return list(accumulate(map(len, self.sentences), initial=0))

    def get(self, word: int, name: str) -> Any:
        """A word's label, or None: a tag's class, the word that a pointer reaches, or a number."""
        value = int(self.labels[word, COLUMNS[name]])
        if value == UNKNOWN:
            return None
        if name in POINTERS:
            return word + value - POINTER_REACH
        return TAGS[name][value] if name in TAGS else value

    def set(self, word: int, **labels: Any) -> None:
        """The reverse of `get`. What no label can say is passed over."""
        for name, value in labels.items():
            if name in TAGS:
                value = TAGS[name].index(value) if value in TAGS[name] else None
            elif name in POINTERS and value is not None:
                value = value - word + POINTER_REACH if abs(value - word) <= POINTER_REACH else None
            if value is not None:
                self.labels[word, COLUMNS[name]] = value

    def names(self) -> list[Name]:
        """In the order of the text, and without those inside another."""
        is_name = self.labels[:, COLUMNS["form"]] == TAGS["form"].index("name")
        has_bounds = (self.labels[:, [COLUMNS["core_start"], COLUMNS["core_end"]]] >= 0).all(1)
        found = [
            Name(
                self.get(head, "core_start"),
                head,
                self.get(head, "core_end") + 1,
                self.get(head, "type"),
                bool(self.get(head, "plural")),
            )
            for head in np.flatnonzero(is_name & has_bounds).tolist()
        ]
        names: list[Name] = []
        for name in sorted(found, key=lambda name: (name.first, -name.stop)):
            if not names or names[-1].stop <= name.first:
                names.append(name)
        return names

    def part(self, first: int, stop: int) -> "Example":
        """A run of its sentences."""
        words = slice(self.starts[first], self.starts[stop])
        return self._replace(
            sentences=self.sentences[first:stop],
            labels=self.labels[words],
            origins=self.origins[words],
        )

    def until_last_label(self) -> "Example":
        """Without the sentences after it, unless the text is short. With no label, it is empty."""
        known = np.flatnonzero((self.labels != UNKNOWN).any(1))
        if len(known) and len(self.labels) <= LONGEST_UNCUT:
            return self
        return self.part(0, bisect_right(self.starts, known.max(initial=-1)))


def excerpts(example: Example, rng: np.random.Generator) -> Iterator[Example]:
    """The example in runs of whole sentences, cut anew each time."""
    starts, cuts = example.starts, [0]
    while cuts[-1] < len(example.sentences):
        size = LONGEST_UNCUT if starts[-1] <= LONGEST_UNCUT else rng.choice(EXCERPT_WORDS)
        cuts.append(max(bisect_right(starts, starts[cuts[-1]] + size) - 1, cuts[-1] + 1))
    for first, stop in pairwise(cuts):
        yield example.part(first, stop)
