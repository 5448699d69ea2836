"""Whole sentences that recur across articles which otherwise differ, such as a footer's.

A sentence is judged with its passage, which is all that its articles have in common. A wire story
and a much-quoted sentence recur too, but they are what their articles are about.
"""

import re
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
from corefweave.text.collection import Collection
from corefweave.text.names import Words
from corefweave.text.words import quotation_numbers

MOST_WITNESSES = 9  # articles that a passage is judged on
LONGEST_WITNESS = 2000  # sentences; a book would be gone through for every passage in it
LEAST_ONE_STORY, LEAST_ONE_TEXT = 0.15, 0.6  # the cosines of two articles, and of two drafts
LEAST_PROSE = 8  # words in whole sentences; an article with fewer of its own is a copy
MOST_SHARE, MOST_OPENING_SHARE = 0.9, 2 / 3  # of an article; a longer passage is its body
LEAST_INSIDE_A_LINE = 12  # words; "He left." recurs by chance

_SINGLE_QUOTES = re.compile(r"^' |[.,!?] '( |$)")  # in words with spaces between; no apostrophe
_STOPS = frozenset(".!?…\"')")


def recurring_passages(articles: Articles, least_articles: int) -> Iterator[Found]:
    having: dict[Words, list[int]] = defaultdict(list)
    for number, text in enumerate(articles.texts):
        for words in dict.fromkeys(text):
            having[words].append(number)
    groups: dict[tuple[int, ...], set[Words]] = defaultdict(set)
    for words, numbers in having.items():
        if len(numbers) >= least_articles:
            groups[tuple(numbers)].add(words)

    # A footer can hide that the rest of an article is a wire story, so the first round's suspects
    # are judged again without each other.
    found: set[Words] = set()
    for _ in range(2):
        groups = {ns: g for ns, g in groups.items() if _is_boilerplate(articles, g, ns, found)}
        found = {words for group in groups.values() for words in group}
    for run in (run for copies in articles.copies for run in copies if found):
        yield from ((number, slice(None)) for number in _set_apart(articles.collection, run, found))


class _Place(NamedTuple):
    """How a passage stands in one article."""

    belongs: bool
    is_at_edge: bool
    rest: Vector


def _is_boilerplate(
    articles: Articles, group: Set[Words], numbers: Sequence[int], suspects: Set[Words]
) -> bool:
    """`numbers` are those of the articles that have the `group` of sentences."""
    texts = [text for n in numbers if len(text := articles.texts[n]) <= LONGEST_WITNESS]
    witnesses = texts[:: len(texts) // MOST_WITNESSES + 1]
    if len(witnesses) < 2:
        return False
    counts = Counter(words for text in witnesses for words in set(text))
    passage = {words for words, count in counts.items() if 3 * count > 2 * len(witnesses)}
    places = [_place(articles, text, group, passage, suspects) for text in witnesses]
    if 2 * sum(place.belongs for place in places) >= len(places):
        return False
    likeness = median(cosine(one.rest, other.rest) for one, other in combinations(places, 2))
    is_at_edge = 2 * sum(place.is_at_edge for place in places) > len(places)
    return likeness < (LEAST_ONE_TEXT if is_at_edge else LEAST_ONE_STORY)


def _place(
    articles: Articles, text: Article, group: Set[Words], passage: Set[Words], suspects: Set[Words]
) -> _Place:
    def size(numbers: Iterable[int]) -> int:
        return sum(len(text[number]) for number in numbers)

    inside = [n for n, words in enumerate(text) if words in passage]
    judged = [n for n in inside if text[n] in group]
    rest = [n for n, words in enumerate(text) if words not in passage and words not in suspects]
    prose = [n for n in rest if text[n][-1] in _STOPS]
    if size(prose) < LEAST_PROSE:
        return _Place(True, True, {})
    most = MOST_OPENING_SHARE if inside[0] < prose[0] else MOST_SHARE
    of_passage, of_rest = (articles.vector(text[n] for n in part) for part in (inside, rest))
    belongs = (
        size(inside) > most * size([*inside, *rest])
        or cosine(of_passage, of_rest) > LEAST_RELATED
        or _is_quoted(text, judged)
    )
    return _Place(belongs, judged[0] < rest[0] or judged[-1] > rest[-1], of_rest)


def _is_quoted(text: Article, sentences: Sequence[int]) -> bool:
    """A quarter of their words will do, since the speaker may be named beside the quotation."""
    if _SINGLE_QUOTES.search(" ".join(word for n in sentences for word in text[n])):
        return True
    start = max(sentences[0] - 3, 0)  # the quotation may have opened earlier
    near = text[start : sentences[-1] + 1]
    sentence_of = [n for n, words in enumerate(near, start) for _ in words]
    return (quotation_numbers(near)[np.isin(sentence_of, sentences)] > 0).mean() > 1 / 4


def _set_apart(collection: Collection, document: range, found: Set[Words]) -> Iterator[int]:
    """Those of a document's sentences that were found, where they fill their lines or are many."""
    sentences = collection.sentences

    def opens_line(number: int) -> bool:
        if number in (document.start, document.stop):
            return True
        text = collection.documents[sentences[number].document].text
        return "\n" in text[sentences[number - 1].ends[-1] : sentences[number].offsets[0]]

    for is_found, group in groupby(document, lambda number: sentences[number].words in found):
        run = list(group)
        is_long = sum(len(sentences[number].words) for number in run) >= LEAST_INSIDE_A_LINE
        if is_found and (is_long or (opens_line(run[0]) and opens_line(run[-1] + 1))):
            yield from run
