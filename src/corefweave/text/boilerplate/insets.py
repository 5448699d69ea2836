"""Runs of words that recur inside sentences which otherwise differ, such as a sidebar's headlines.

They are found by their shingles: the hashes of every few words in a row.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count
from statistics import fmean
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corefweave.storage.paging import paged_array
from corefweave.text.boilerplate.articles import LEAST_RELATED, Articles, Found, Vector, cosine
from corefweave.text.duplicates import repeated
from corefweave.text.quotations import quotation_numbers

SHINGLE = 7  # words
LEAST_WORDS = 18  # a shorter run may be a stock phrase, or a name with its titles
LEAST_OTHER_WORDS = 3  # of its sentence
LEAST_LOWER_CASE = 0.35  # of its words
MOST_FUNCTION_WORDS = 0.72  # as a share of what its article has
LONGEST_NAME = 8  # words, with its titles
LEAST_OUTSIDE = 0.1  # of the places of two words of that name
LEAST_SHARE = 1 / 3  # of a shingle's places
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class _Stream(NamedTuple):
    """All the words in a row, with a 0 after each sentence."""

    words: np.ndarray  # a number for each spelling
    spellings: np.ndarray
    starts: np.ndarray  # [sentences + 1]: where each one begins
    firsts: np.ndarray  # [texts + 1]: each one's first sentence

    def spelt(self, run: range) -> np.ndarray:
        return self.spellings[self.words[run.start : run.stop]]

    def locate(self, run: range) -> tuple[int, int, slice]:
        """Its text, its sentence there, and its words in that."""
        sentence = int(self.starts.searchsorted(run.start, "right")) - 1
        text, start = int(self.firsts.searchsorted(sentence, "right")) - 1, self.starts[sentence]
        return text, sentence - int(self.firsts[text]), slice(run.start - start, run.stop - start)


def insets(articles: Articles, least_articles: int) -> Iterator[Found]:
    """A shingle that often stands in a run of headlines is set aside wherever it stands."""
    if len(articles.texts) < least_articles:
        return
    stream = _stream(articles)
    places, shingles = _recurring_shingles(stream, least_articles)
    runs = list(_runs(places))
    is_recurring, is_suspect = np.zeros((2, len(stream.words)), bool)
    for run in runs:
        is_recurring[run.start : run.stop] = True
    suspects = list(_headlines(articles, stream, runs, is_recurring))
    for run in _without_names(stream, suspects, is_recurring):
        is_suspect[run.start : run.stop - SHINGLE + 1] = True
    suspected = np.bincount(shingles, is_suspect[places])
    is_inset = (suspected >= least_articles) & (suspected > LEAST_SHARE * np.bincount(shingles))
    for run in _runs(places[is_inset[shingles]]):
        text, sentence, words = stream.locate(run)
        if sum(map(str.islower, stream.spelt(run))) > 2:  # names alone may be the article's own
            yield from ((copy[sentence], words) for copy in articles.copies[text])


def _stream(articles: Articles) -> _Stream:
    numbers = defaultdict(count(1).__next__, {"": 0})
    spellings = (word for text in articles.texts for words in text for word in (*words, ""))
    words = paged_array(np.fromiter(map(numbers.__getitem__, spellings), np.uint32))
    return _Stream(
        words,
        np.array(list(numbers), object),
        np.r_[0, np.flatnonzero(words == 0) + 1],
        np.cumsum([0, *(len(copies[0]) for copies in articles.copies)]),
    )


def _recurring_shingles(stream: _Stream, least_articles: int) -> tuple[np.ndarray, np.ndarray]:
    """Where each one begins, in order, and a number for its wording."""
    hashes = _shingles(stream.words)
    frequent = repeated(hashes[hashes != 0], least_articles)
    places = _places_of(frequent, hashes)
    shingles = frequent.searchsorted(hashes[places])
    texts = stream.firsts.searchsorted(stream.starts.searchsorted(places, "right") - 1, "right")
    witnesses = np.bincount(np.unique(np.stack([shingles, texts]), axis=1)[0])
    is_recurring = witnesses[shingles] >= least_articles
    return places[is_recurring], shingles[is_recurring]


def _shingles(words: np.ndarray) -> np.ndarray:
    """The hash of the one that begins at each word, or 0 if its sentence ends too soon."""
    size = max(len(words) - SHINGLE + 1, 0)
    hashes, is_whole = np.zeros(size, np.uint64), np.ones(size, bool)
    for step in range(SHINGLE):
        hashes += words[step : step + size]
        hashes *= _MIXER
        is_whole &= words[step : step + size] != 0
    hashes *= is_whole
    return paged_array(hashes)


def _places_of(wanted: np.ndarray, values: np.ndarray) -> np.ndarray:
    """NumPy's `isin` would sort a copy of all the values."""
    return np.flatnonzero(pc.is_in(values, pa.array(wanted, pa.uint64())))


def _runs(places: np.ndarray) -> Iterator[range]:
    """The words that shingles at these places cover."""
    for part in np.split(places, np.flatnonzero(np.diff(places) > SHINGLE) + 1):
        if len(part):
            yield range(part[0], part[-1] + SHINGLE)


def _headlines(
    articles: Articles, stream: _Stream, runs: Iterable[range], is_recurring: np.ndarray
) -> Iterator[range]:
    """The long runs inside a sentence that are neither a quotation, nor a list of names, nor prose,
    which has far more function words, nor what their article is about. Reporters often take over
    each other's phrases."""
    is_content = articles.collection.language.is_content

    def function_words(words: Iterable[str]) -> float:
        return fmean([not is_content(word) for word in words if word.isalpha()] or [0])

    @lru_cache(maxsize=1)
    def about(text: int) -> tuple[float, np.ndarray, Vector]:
        start, stop = stream.starts[stream.firsts[text : text + 2]]
        words, is_own = stream.spelt(range(start, stop)), ~is_recurring[start:stop]
        is_quoted = np.zeros(len(words), bool)
        is_quoted[words != ""] = quotation_numbers(articles.texts[text])
        return function_words(words), is_quoted, articles.vector([filter(None, words[is_own])])

    for run in runs:
        words = [word for word in stream.spelt(run) if word.isalpha()]
        if len(words) < LEAST_WORDS or fmean(map(str.islower, words)) < LEAST_LOWER_CASE:
            continue
        text, sentence, _ = stream.locate(run)
        (usual, is_quoted, own), start = about(text), stream.starts[stream.firsts[text]]
        if (
            len(articles.texts[text][sentence]) - len(run) >= LEAST_OTHER_WORDS
            and function_words(words) < MOST_FUNCTION_WORDS * usual
            and is_quoted[run.start - start : run.stop - start].mean() < 1 / 3
            and cosine(articles.vector([words]), own) < LEAST_RELATED
        ):
            yield run


def _without_names(
    stream: _Stream, runs: Sequence[range], is_recurring: np.ndarray
) -> Iterator[range]:
    """A run may always follow the same name, which is the article's own. That name ends with the
    last pair of words that other text has too."""
    pairs = stream.words[:-1].astype(np.uint64)
    pairs <<= np.uint64(32)
    pairs |= stream.words[1:]
    openings = [pairs[run.start : run.start + LONGEST_NAME] for run in runs]
    places = _places_of(np.ravel(openings), pairs)
    everywhere, outside = (
        Counter(pairs[some].data) for some in (places, places[~is_recurring[places]])
    )
    ordinary = {pair for pair in outside if outside[pair] > LEAST_OUTSIDE * everywhere[pair]}
    for run, opening in zip(runs, openings, strict=True):
        words = stream.spelt(run)
        size = 0
        for place, pair in enumerate(opening.tolist(), start=1):
            if pair not in ordinary or words[place] in words[:place] or words[place].islower():
                break
            size = place + 1
        yield run[size:]
