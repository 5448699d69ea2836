"""The controls of a picture gallery, which a scraper leaves between its captions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile

from corefweave.text.boilerplate.articles import Article, Articles, Found

LEAST_PICTURES = 3
LEAST_WORDS = 2  # around the counter; "Game 1 of 7" has too few


def gallery_controls(articles: Articles) -> Iterator[Found]:
    """A counter such as "3 of 12" that counts up through an article, with the words that stand
    around it every time."""
    for text, copies in zip(articles.texts, articles.copies, strict=True):
        for places in _counters(text):
            # The last picture is followed by the article, and not by the next one's title.
            before = _shared_start([text[n][:place][::-1] for n, place in places])
            after = _shared_start([text[n][place + 3 :] for n, place in places[:-1]])
            if len(before) + len(after) >= LEAST_WORDS:
                for n, place in places:
                    stop = place + 3 + len(_shared_start([after, text[n][place + 3 :]]))
                    yield from ((run[n], slice(place - len(before), stop)) for run in copies)


def _counters(text: Article) -> Iterator[list[tuple[int, int]]]:
    """The places of each counter, as a sentence and a word."""
    counted = defaultdict(list)
    for n, words in enumerate(text):
        for place in (place for place, word in enumerate(words[:-2]) if word.isdecimal()):
            number, of, total = words[place : place + 3]
            if total.isdecimal() and (of.isalpha() or of == "/") and int(number) <= int(total):
                counted[words[max(place - 1, 0) : place], of, total].append((int(number), n, place))
    for found in counted.values():
        numbers = {number for number, _, _ in found}
        if numbers >= set(range(1, LEAST_PICTURES + 1)):
            yield [(n, place) for _, n, place in found]


def _shared_start(runs: Sequence[Sequence[str]]) -> Sequence[str]:
    columns = takewhile(lambda words: len(set(words)) == 1, zip(*runs, strict=False))
    return [words[0] for words in columns]
