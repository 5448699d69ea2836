"""One document's words, with what their spelling and place show."""

from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from corefweave.documents import Kind, Span
from corefweave.text.collection import Collection
from corefweave.text.sentences import paragraph_starts
from corefweave.text.turns import Turn, find_turns


class Given(NamedTuple):
    span: Span
    kind: Kind
    words: range
    head: int  # by the language's rule, which the ranker may overrule


class DocumentWords:
    """One document's words, numbered through all its sentences."""

    def __init__(self, collection: Collection, number: int) -> None:
        self.language, numbers = collection.language, collection.document_sentences[number]
        sentences = [collection.sentences[n] for n in numbers]
        self.sentences = [sentence.words for sentence in sentences]
        self.words = [word for words in self.sentences for word in words]
        self.starts = [start for sentence in sentences for start in sentence.offsets]
        self.ends = [end for sentence in sentences for end in sentence.ends]
        self._text = collection.documents[number].text
        self.sentence_of = [sentence.position for sentence in sentences for _ in sentence.words]
        self.given = []
        for mention in (
            collection.mentions[n] for s in numbers for n in collection.sentence_mentions[s]
        ):
            words = collection.sentences[mention.sentence].words[mention.words]
            first = bisect_right(self.ends, mention.span[0])
            head = first + self.language.phrase_head(words)
            self.given.append(
                Given(mention.span, mention.kind, range(first, first + len(words)), head)
            )

    @cached_property
    def paragraphs(self) -> list[int]:
        """The words that begin one."""
        return sorted(paragraph_starts(self._text, list(zip(self.starts, self.ends, strict=True))))

    @cached_property
    def turns(self) -> list[Turn]:
        if ":" not in self.words:
            return []
        return find_turns(self.sentences, self.paragraphs, self.language.small_words)

    def marks(self) -> dict[int, str]:
        """Whether each quotation mark can `open` or `close` one, by the spaces around it. A single
        one closes only after a stop or a comma, or else it may be an apostrophe."""
        marks = {}
        for place in (place for place, word in enumerate(self.words) if word in ('"', "'")):
            start, end = self.span(place, place)
            before, after = self._text[start - 1 : start] or " ", self._text[end : end + 1] or " "
            is_after_space = before.isspace() or before in "([—–:"
            if self._text[start] in "“«" or (is_after_space and not after.isspace()):
                marks[place] = "open"
            elif self.words[place] == '"' or (
                (before in ".,?!" or after in ".,") and not after.isalpha()
            ):
                marks[place] = "close"
        return marks

    def span(self, first: int, last: int) -> Span:
        return self.starts[first], self.ends[last]

    def widened(self, first: int, last: int) -> tuple[int, int]:
        """To whole words as a reader sees them: "al-Qaeda", "O'Neill", "U.S.", "3.5"."""
        glue = self.language.is_glued
        while first > 1 and glue(self.words[first - 2 : first + 1]):
            first -= 2
        while glue(self.words[last : last + 3]) and self.ends[last] == self.starts[last + 1]:
            last += 2
        is_initial = len(self.words[last]) == 1 and self.words[max(last - 1, 0)] == "."
        last += is_initial and self.words[last + 1 : last + 2] == ["."]
        return first, last
