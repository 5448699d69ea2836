"""Texts cut into words, which all lie in the same paged columns."""

from array import array
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from corefweave.storage.columns import Column
from corefweave.storage.paging import paged
from corefweave.text.lang import Language
from corefweave.text.sentences import paragraph_starts
from corefweave.text.words import normalise


class _Columns:
    """Of every word."""

    spellings: Sequence[str]
    codes: memoryview  # its place in those
    offsets: memoryview
    ends: memoryview


class Cut(NamedTuple):
    """One text. Its words are numbered from 0."""

    columns: _Columns
    base: int  # where they start in those
    size: int
    sentence_starts: array
    paragraph_starts: array

    def words(self, first: int, stop: int) -> tuple[str, ...]:
        codes = self.columns.codes[self.base + first : self.base + stop]
        return tuple(map(self.columns.spellings.__getitem__, codes))

    def edges(self, first: int, stop: int) -> tuple[array, array]:
        """Where those words start in the text, and where they end."""
        columns, run = self.columns, slice(self.base + first, self.base + stop)
        return array("i", columns.offsets[run].tobytes()), array("i", columns.ends[run].tobytes())


def cut_texts(texts: Iterable[str], language: Language) -> dict[str, Cut]:
    columns, cuts = _Columns(), {}
    every, offsets, ends = Column[str](), array("i"), array("i")
    for text in dict.fromkeys(texts):
        spans = language.find_words(text)
        words = tuple([normalise(text[start:end]) for start, end in spans])
        starts = language.sentence_starts(text, spans, words), paragraph_starts(text, spans)
        cuts[text] = Cut(columns, len(every), len(words), *(array("i", some) for some in starts))
        every.extend(words)
        offsets.extend([start for start, _ in spans])
        ends.extend([end for _, end in spans])
    columns.spellings = every.distinct
    columns.codes, columns.offsets, columns.ends = paged([every.codes, offsets, ends])
    return cuts
