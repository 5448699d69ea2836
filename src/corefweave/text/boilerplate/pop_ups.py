"""The pop-up that a site shows over a name, which a scraper runs into the sentence.

It repeats the name, glues its own first word to that, and ends with the same label every time:
"Lee Ann Marie LeeBudget talks stall … MORE". The label is learnt from the collection.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, groupby

from corefweave.storage.columns import Rows
from corefweave.text.boilerplate.articles import Articles, Found

LONGEST_NAME, LONGEST_POP_UP = 10, 90  # words
LEAST_SHARE = 0.6  # of the pop-ups that have the label, and of the label's uses that are in one

_SEAM = re.compile(r"(?<=[a-z])(?=[A-Z0-9])")


def pop_ups(articles: Articles, least_articles: int) -> Iterator[Found]:
    streams = Rows(lambda n: [*chain(*articles.texts[n])], range(len(articles.texts)))
    starts = [list(_starts(words)) for words in streams]
    if sum(map(bool, starts)) < least_articles or not (label := _label(streams, starts)):
        return
    for words, of_text, text, copies in zip(
        streams, starts, articles.texts, articles.copies, strict=True
    ):
        sizes = enumerate(map(len, text) if of_text else ())
        places = [(sentence, index) for sentence, size in sizes for index in range(size)]
        for start in of_text:
            if label in (following := words[start : start + LONGEST_POP_UP]):
                inside = places[start : start + following.index(label) + 1]
                for sentence, run in groupby(inside, lambda place: place[0]):
                    indices = [index for _, index in run]
                    yield from ((c[sentence], slice(indices[0], indices[-1] + 1)) for c in copies)


def _starts(words: Sequence[str]) -> Iterator[int]:
    """The places just after a name that is soon said again, glued to another word."""
    for place, word in enumerate(words):
        if word[0].isupper() and not (word.istitle() and word.isalpha()):
            names = {word[: seam.start()] for seam in _SEAM.finditer(word)}
            before = range(place - 1, max(place - LONGEST_NAME, 0) - 1, -1) if names else ()
            yield from [n + 1 for n in before if words[n] in names][:1]


def _label(streams: Sequence[Sequence[str]], starts: Sequence[Sequence[int]]) -> str | None:
    """The word that follows most of the starts, and is rare anywhere else."""
    following = Counter(
        word
        for words, of_text in zip(streams, starts, strict=True)
        for start in of_text
        for word in dict.fromkeys(words[start : start + LONGEST_POP_UP])
    )
    least = LEAST_SHARE * sum(map(len, starts))
    usual = [word for word, count in following.most_common() if count >= least]
    uses = Counter(word for words in streams for word in filter(set(usual).__contains__, words))
    return next((word for word in usual if following[word] >= LEAST_SHARE * uses[word]), None)
