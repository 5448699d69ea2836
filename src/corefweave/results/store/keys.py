"""The keys by which a new document finds the stored ones that bear on it."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from zlib import crc32

from corefweave.components.entities import traits_of
from corefweave.components.state import State
from corefweave.storage.columns import Column
from corefweave.text.collection import Collection, Sentence, Unread
from corefweave.text.names import fold
from corefweave.text.screening import BOILERPLATE

STEM_LETTERS = 6
OPENING_WORDS = 4  # of boilerplate whose other words vary, such as a caption's


def terms(collection: Collection, document: int) -> list[int]:
    """The stems of its words."""
    run = collection.document_sentences[document]
    words = {word for number in run for word in collection.sentences[number].words}
    return _hashes({word[:STEM_LETTERS].lower() for word in words if word[0].isalnum()})


def marks(sentences: Sequence[Sentence], unread: Sequence[Unread]) -> list[int]:
    """A document's sentences, and how each piece of its boilerplate opens and ends."""
    found = {" ".join(sentence.words) for sentence in sentences}
    spans = [span for span in unread if span.reason == BOILERPLATE]
    starts = [start for sentence in sentences for start in sentence.offsets] if spans else []
    words = [word for sentence in sentences for word in sentence.words] if spans else []
    for span in spans:
        piece = words[bisect_left(starts, span.start) : bisect_left(starts, span.end)]
        found.update((" ".join(piece[:OPENING_WORDS]), *piece[-1:]))
    return _hashes(found)


def possible_marks(collection: Collection) -> list[int]:
    """Any that these documents may share with a stored one, whatever their boilerplate is."""
    found: set[str] = set()
    for words in (sentence.words for sentence in collection.sentences):
        runs = (words[first : first + OPENING_WORDS] for first in range(len(words)))
        found.update(words, map(" ".join, (words, *runs)))
    return _hashes(found)


def mention_names(state: State) -> Sequence[str | None]:
    """An entity's name, but not a date. An event's is a noun with the word before it, if either
    has a capital or a digit: "Iraq war"."""
    if "name" not in state.mention_attributes:
        return Column(repeat(None, len(state.collection.mentions)))
    return Column(_names(state))


def _names(state: State) -> Iterator[str | None]:
    collection = state.collection
    for mention, traits in zip(collection.mentions, traits_of(state), strict=True):
        words = traits.name if traits.type != "time" else ()
        if mention.kind == "event" and traits.form == "noun":
            pair = collection.sentences[mention.sentence].words[: mention.words.stop][-2:]
            is_name = any(word[0].isupper() or word[0].isdigit() for word in pair)
            is_name &= pair[0].lower() not in collection.language.articles
            words = tuple(map(fold, pair)) if is_name else ()
        yield " ".join(words) or None


def _hashes(texts: Iterable[str]) -> list[int]:
    return sorted({crc32(text.encode()) for text in texts})
