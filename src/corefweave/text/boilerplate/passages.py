"""Whole sentences that recur across articles which otherwise differ, such as a footer's.

A sentence is judged with its passage, which is all that its articles have in common. A wire story
and a much-quoted sentence recur too, but they are what their articles are about.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import combinations, groupby
from statistics import median
from typing import NamedTuple

import numpy as np

from corefweave.text.boilerplate.articles import (
    LEAST_RELATED,
    Article,
    Articles,
    Found,
    Vector,
    cosine,
)
from corefweave.text.boilerplate.voice import addresses_the_reader, is_speech, tells_of_the_past
from corefweave.text.collection import Collection
from corefweave.text.duplicates import repeated
from corefweave.text.names import Words

MOST_WITNESSES = 9  # articles that a passage is judged on
LONGEST_WITNESS = 2000  # sentences; a book would be gone through for every passage in it
LEAST_ONE_STORY, LEAST_ONE_TEXT = 0.15, 0.6  # the cosines of two articles, and of two drafts
LEAST_PROSE = 8  # words in whole sentences; an article with fewer of its own is a copy
MOST_SHARE, MOST_FRAMED_SHARE = 0.9, 2 / 3  # of an article; a longer passage is its body
LEAST_INSIDE_A_LINE, LEAST_AT_THE_END = 12, 7  # words; "He left." recurs by chance
LEAST_FOR_REPORT = 6  # unrelated articles, for a passage that reads as news

_STOPS = frozenset(".!?…\"')")


def recurring_passages(articles: Articles, least_articles: int) -> Iterator[Found]:
    hashes = np.fromiter((hash(words) for text in articles.texts for words in set(text)), np.int64)
    recurring = set(repeated(hashes, least_articles).tolist())
    having: dict[Words, list[int]] = defaultdict(list)
    for number, text in enumerate(articles.texts):
        for words in (words for words in dict.fromkeys(text) if hash(words) in recurring):
            having[words].append(number)
    groups: dict[tuple[int, ...], set[Words]] = defaultdict(set)
    for words, numbers in having.items():
        groups[tuple(numbers)].add(words)

    # A footer can hide that the rest of an article is a wire story, so the first round's suspects
    # are judged again without each other.
    judge, found = _Judge(articles, set().union(*groups.values())), set[Words]()
    for _ in range(2):
        groups = {ns: group for ns, group in groups.items() if judge.suspects(group, ns, found)}
        found = set().union(*groups.values())
    for run in (run for copies in articles.copies for run in copies if found):
        yield from ((number, slice(None)) for number in _set_apart(articles.collection, run, found))


class _Place(NamedTuple):
    """How a passage stands in one article."""

    belongs: bool
    is_at_edge: bool
    rest: Vector


class _Judge:
    def __init__(self, articles: Articles, recurring: Set[Words]) -> None:
        self._articles, self._recurring = articles, recurring
        self._language = articles.collection.language

    def suspects(self, group: Set[Words], numbers: Sequence[int], others: Set[Words]) -> bool:
        """Whether the `group` of sentences is boilerplate in the articles of these `numbers`, if
        the `others` are."""
        short = [n for n in numbers if len(self._articles.copies[n][0]) <= LONGEST_WITNESS]
        witnesses = [self._articles.texts[n] for n in short[:: len(short) // MOST_WITNESSES + 1]]
        if len(witnesses) < 2:
            return False
        counts = Counter(words for text in witnesses for words in set(text))
        passage = {words for words, count in counts.items() if 3 * count > 2 * len(witnesses)}
        places = [self._place(text, group, passage, others) for text in witnesses]
        if 2 * sum(place.belongs for place in places) >= len(places):
            return False
        likeness = median(cosine(one.rest, other.rest) for one, other in combinations(places, 2))
        is_at_edge = 2 * sum(place.is_at_edge for place in places) > len(places)
        if self._is_report(group):  # which may be the background that links its articles
            is_common = len(numbers) >= LEAST_FOR_REPORT and likeness < LEAST_ONE_STORY
            return is_common and (is_at_edge or len(group) > 1)
        return likeness < (LEAST_ONE_TEXT if is_at_edge else LEAST_ONE_STORY)

    def _place(
        self, text: Article, group: Set[Words], passage: Set[Words], others: Set[Words]
    ) -> _Place:
        inside = [words for words in text if words in passage]
        rest = [words for words in text if words not in passage and words not in others]
        judged = [n for n, words in enumerate(text) if words in group]
        own = [n for n, w in enumerate(text) if w not in self._recurring and w[-1] in _STOPS]
        opens, closes = not own or judged[0] < own[0], not own or judged[-1] > own[-1]
        of_rest = self._articles.vector(rest)
        belongs = (
            self._is_body(group, inside, rest, opens)
            or cosine(self._articles.vector(inside), of_rest) > LEAST_RELATED
            or is_speech(text, judged, self._language)
        )
        return _Place(belongs, opens or closes, of_rest)

    def _is_body(
        self, group: Set[Words], inside: Sequence[Words], rest: Sequence[Words], opens: bool
    ) -> bool:
        """Whether the passage is the article, and the rest only what a paper has put around it."""
        share = _size(inside) / _size([*inside, *rest])
        if share > MOST_SHARE:
            return True
        if addresses_the_reader(group, self._language):
            return False
        prose = {words for words in rest if words[-1] in _STOPS}
        is_framed = share > MOST_FRAMED_SHARE and (opens or not self._is_report(prose))
        return is_framed or _size(prose) < LEAST_PROSE

    def _is_report(self, sentences: Set[Words]) -> bool:
        is_told = tells_of_the_past(sentences, self._language)
        return is_told and not addresses_the_reader(sentences, self._language)


def _size(sentences: Iterable[Words]) -> int:
    return sum(map(len, sentences))


def _set_apart(collection: Collection, document: range, found: Set[Words]) -> Iterator[int]:
    """Those of a document's sentences that were found, where they fill their lines or are many."""
    sentences = collection.sentences

    def breaks_before(number: int) -> int:
        if number in (document.start, document.stop):
            return 2
        text = collection.documents[sentences[number].document].text
        return text.count("\n", sentences[number - 1].ends[-1], sentences[number].offsets[0])

    def stands_alone(run: Sequence[int]) -> bool:
        before, after = breaks_before(run[0]), breaks_before(run[-1] + 1)
        # The first line of a wrapped paragraph may end in the middle of a name.
        is_cut = before > after == 1 and sentences[run[-1]].words[-1].isalpha()
        return bool(before and after) and (run[0] == document.start or not is_cut)

    for is_found, group in groupby(document, lambda number: sentences[number].words in found):
        run = list(group)
        least = LEAST_AT_THE_END if run[-1] == document[-1] else LEAST_INSIDE_A_LINE
        is_long = sum(len(sentences[number].words) for number in run) >= least
        if is_found and (is_long or stands_alone(run)):
            yield from run
