"""What differs from language to language, with defaults that suit English and its neighbours."""

from collections.abc import Sequence

from corefweave.documents import Span
from corefweave.text.sentences import sentence_starts
from corefweave.text.words import find_words


class Language:
    def find_words(self, text: str) -> list[Span]:
        return find_words(text)

    def sentence_starts(self, text: str, spans: Sequence[Span], words: Sequence[str]) -> set[int]:
        """The indices of the words that begin a sentence."""
        return sentence_starts(text, spans, words)

    def lemma(self, word: str) -> str:
        return word.lower()

    def tags(self, word: str) -> tuple[str, ...]:
        """Any labels that help to tell what a word can refer to, such as gender and number."""
        return ()


DEFAULT = Language()
