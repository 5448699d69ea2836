"""Whole sentences that recur across articles which otherwise differ, such as a footer's.

A sentence is judged with its passage, which is all that its articles have in common. A wire story
and a much-quoted sentence recur too, but they are what their articles are about.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import combinations, groupby
from statistics import fmean, median
from typing import NamedTuple

from corefweave.text.boilerplate.articles import (
    LEAST_RELATED,
    Article,
    Articles,
    Found,
    Vector,
    cosine,
)
from corefweave.text.collection import Collection
from corefweave.text.lang import Language
from corefweave.text.names import Words
from corefweave.text.words import quotation_numbers

MOST_WITNESSES = 9  # articles that a passage is judged on
LONGEST_WITNESS = 2000  # sentences; a book would be gone through for every passage in it
LEAST_ONE_STORY, LEAST_ONE_TEXT = 0.15, 0.6  # the cosines of two articles, and of two drafts
LEAST_PROSE = 8  # words in whole sentences; an article with fewer of its own is a copy
MOST_SHARE, MOST_OPENING_SHARE = 0.9, 2 / 3  # of an article; a longer passage is its body
LEAST_INSIDE_A_LINE, LEAST_AT_THE_END = 12, 7  # words; "He left." recurs by chance
LEAST_QUOTED = 0.2  # of its words
LEAST_FOR_NARRATIVE = 8  # articles that close with it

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
    opens: bool
    closes: bool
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
    opens = 2 * sum(place.opens for place in places) > len(places)
    closes = 2 * sum(place.closes for place in places) > len(places)
    if _tells_of_the_past(group, articles.collection.language):  # as news and its background do
        return closes and len(numbers) >= LEAST_FOR_NARRATIVE and likeness < LEAST_ONE_STORY
    return likeness < (LEAST_ONE_TEXT if opens or closes else LEAST_ONE_STORY)


def _place(
    articles: Articles, text: Article, group: Set[Words], passage: Set[Words], suspects: Set[Words]
) -> _Place:
    def size(numbers: Iterable[int]) -> int:
        return sum(len(text[number]) for number in numbers)

    inside = [n for n, words in enumerate(text) if words in passage]
    judged = [n for n in inside if text[n] in group]
    rest = [n for n, words in enumerate(text) if words not in passage and words not in suspects]
    prose = [n for n in rest if text[n][-1] in _STOPS]
    share = size(inside) / size([*inside, *rest])
    may_be_body = size(prose) < LEAST_PROSE or (inside[0] < prose[0] and share > MOST_OPENING_SHARE)
    is_body = share > MOST_SHARE or (may_be_body and not _addresses_the_reader(group, articles))
    of_passage, of_rest = (articles.vector(text[n] for n in part) for part in (inside, rest))
    return _Place(
        is_body or cosine(of_passage, of_rest) > LEAST_RELATED or _is_quoted(text, judged),
        not rest or judged[0] < rest[0],
        not rest or judged[-1] > rest[-1],
        of_rest,
    )


def _tells_of_the_past(sentences: Set[Words], language: Language) -> bool:
    """Whether most of their words are in sentences with a past verb that is no passive."""

    def is_told(words: Words) -> bool:
        return any(
            word.islower()
            and language.is_content(word)
            and language.is_past(word)
            and language.passive_auxiliaries.isdisjoint(words[max(place - 2, 0) : place])
            for place, word in enumerate(words)
        )

    return 2 * sum(map(len, filter(is_told, sentences))) > sum(map(len, sentences))


def _addresses_the_reader(sentences: Set[Words], articles: Articles) -> bool:
    """With "you" or "our", which a report has only in its quotations."""
    pronouns = articles.collection.language.pronouns
    found = (pronouns.get(word) for words in sentences if '"' not in words for word in words)
    return any(p and (p.person == 2 or (p.person == 1 and p.plural)) for p in found)


def _is_quoted(text: Article, sentences: Sequence[int]) -> bool:
    """A part will do, since the speaker may be named beside it. A title in quotes does not."""
    start = max(sentences[0] - 3, 0)  # the quotation may have opened earlier
    near, judged = text[start : sentences[-1] + 1], set(sentences)
    numbers, quoted = iter(quotation_numbers(near).tolist()), []
    for n, words in enumerate(near, start):
        in_single = bool(_SINGLE_QUOTES.search(" ".join(words)))
        marks = [(next(numbers) > 0 or in_single) and word.islower() for word in words]
        quoted += marks if n in judged else []
    return fmean(quoted) > LEAST_QUOTED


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
