"""One document's words, with what their spelling and place show."""

from bisect import bisect_left, bisect_right
from collections import Counter
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from corefweave.documents import Kind, Span
from corefweave.text.collection import Collection
from corefweave.text.names import fold, is_headline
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

    def is_capital_by_place(self, word: int) -> bool:
        """Whether only a headline or a sentence's start explains it: "Gunman Kills Four"."""
        folded, sentence = self.words[word].lower(), self.sentence_of[word]
        capitals, lower = self._cases
        if is_headline(self.sentences[sentence]):
            return bool(lower) and capitals[folded] <= lower[folded]
        return self._opens_sentence(word) and lower[folded] >= capitals[folded]

    def is_in_condition(self, word: int) -> bool:
        """ "If it erupts": the grammar has that verb as asserted."""
        clause = takewhile(str.isalnum, reversed(self.words[max(word - 4, 0) : word]))
        return any(earlier.lower() in self.language.conditionals for earlier in clause)

    def is_part_of_name(self, word: int) -> bool:
        spelling, opens = self.words[word], self._opens_sentence(word)
        if not spelling[0].isupper() or is_headline(self.sentences[self.sentence_of[word]]):
            return False
        return spelling != "The" and (
            not opens or self.language.is_common_name((spelling.lower(),))
        )

    def _opens_sentence(self, word: int) -> bool:
        is_first = word == 0 or self.sentence_of[word - 1] != self.sentence_of[word]
        return is_first or self.words[word - 1] == '"'

    @cached_property
    def _cases(self) -> tuple[Counter[str], Counter[str]]:
        body = [word for words in self.sentences if not is_headline(words) for word in words]
        capitals = Counter(word.lower() for word in body if not word.islower())
        return capitals, Counter(word for word in body if word.islower())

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

    def with_initials(self, first: int, last: int, phrase: int) -> tuple[int, int]:
        """A person's name runs on through its initials, whose stops end nothing: "John A. Holt".
        It begins before its `phrase` only at a known given name, or at initials that are not those
        of "the U.S." or "5 P.M."."""
        sentence = self.sentence_of[first]
        offset = bisect_left(self.sentence_of, sentence)
        for name in self.language.names_with_initials(self.sentences[sentence]):
            start, end = offset + name.start, offset + name.stop - 1
            if start <= last and first <= end:
                before = self.words[start - 1].lower() if start > offset else ""
                is_initial = len(self.words[start]) == 1 and not (
                    before in self.language.articles or before.isdigit()
                )
                if is_initial or self.language.usual_gender(fold(self.words[start]), True):
                    return min(first, start), max(last, end)
                return min(first, max(start, phrase)), last
        return first, last
