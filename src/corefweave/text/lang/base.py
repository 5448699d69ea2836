"""What differs from language to language. The defaults serve any that has no rules of its own."""

from collections.abc import Iterable, Sequence

from corefweave.documents import Span
from corefweave.text.sentences import sentence_starts
from corefweave.text.words import find_words


class Language:
    letters = ""  # a pattern for one letter of its script
    # Those that are usually followed by a name or a number, not by a new sentence.
    abbreviations = frozenset(
        "mr mrs ms dr prof st mt ft jr sr gen gov sen rep rev lt col sgt capt cpl maj det adm "
        "vs inc corp co ltd jan feb aug sept sep oct nov dec".split()
    )
    sentence_openers = frozenset("The He She It They We But This There In".split())  # even then
    prepositions: frozenset[str] = frozenset()
    kmeans_stop_words: str | None = None  # the name of scikit-learn's list

    # Each of these is a feature of the pair scorer, so stored weights depend on their order.
    pronoun_classes: Sequence[Sequence[str]] = ()
    opener_classes: Sequence[Sequence[str]] = ()  # of the word before a mention
    endings: Sequence[str] = ()

    # Models store what they made of these, so they must never change.
    sample_texts: Sequence[str] = (
        "A ferry sank near Port Aldwick on Friday. Rescuers saved its captain, Mara Lind. "
        "She said that the ferry hit a rock.",
        "Captain Mara Lind was saved on Friday after her ferry hit a rock near Port Aldwick. "
        "The ferry sank within an hour, rescuers said.",
    )

    def find_words(self, text: str) -> list[Span]:
        return find_words(text)

    def sentence_starts(self, text: str, spans: Sequence[Span], words: Sequence[str]) -> set[int]:
        """The indices of the words that begin a sentence."""
        return sentence_starts(text, spans, words, self.abbreviations, self.sentence_openers)

    def lemma(self, word: str) -> str:
        return word.lower()

    def match_form(self, word: str) -> str:
        """What the span ranker compares words by, and so what its stored weights expect."""
        return self.lemma(word)

    def tags(self, word: str) -> tuple[str, ...]:
        """Any labels that help to tell what a word can refer to, such as gender and number."""
        return ()

    def is_content(self, word: str) -> bool:
        return word[0].isalnum()

    def is_pronoun(self, word: str) -> bool:
        return any(word.lower() in group for group in self.pronoun_classes)

    def content_lemmas(self, words: Iterable[str]) -> list[str]:
        return [self.lemma(word) for word in words if self.is_content(word)]

    def name_lemmas(self, words: Iterable[str]) -> list[str]:
        """Capitalised words and numbers, which tell one incident from a similar one."""
        return self.content_lemmas(word for word in words if not word[0].islower())

    def head_index(self, words: Sequence[str]) -> int:
        """The last content word before any preposition: "leader of the sect", "checked into"."""
        head = None
        for index, word in enumerate(words):
            if head is not None and word.lower() in self.prepositions and words[index - 1] != "-":
                break
            if self.is_content(word):
                head = index
        if head is None:  # a pronoun, or "made up"
            return next((index for index, word in enumerate(words) if word[0].isalnum()), 0)
        return head
