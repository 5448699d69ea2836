"""What differs from language to language. The defaults serve any that has no rules of its own."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from types import MappingProxyType
from typing import NamedTuple

from corefweave.documents import Span
from corefweave.text.names import (
    Alike,
    FoundName,
    Name,
    Words,
    abbreviates,
    are_spelt_alike,
    fold,
    is_within,
)
from corefweave.text.sentences import sentence_starts
from corefweave.text.times import When
from corefweave.text.words import find_words


class Pronoun(NamedTuple):
    person: int
    plural: bool | None  # None where it can be either
    gender: str | None = None  # masculine, feminine or neuter


class Referent(NamedTuple):
    """What a pronoun stands for."""

    name: str  # as it would stand inside a sentence, with any article
    type: str | None
    plural: bool


class Cue(NamedTuple):
    """The words that bring in an alias."""

    size: int
    is_plain: bool  # "known as" is, and "who competed as" may as well bring in a role


class Language:
    code = ""
    finds_names = False
    conjunction = "and"
    letters = ""  # a pattern for one letter of its script
    # Those that are usually followed by a name or a number, not by a new sentence.
    abbreviations = frozenset(
        "mr mrs ms dr prof st mt ft jr sr gen gov sen rep rev lt col sgt capt cpl maj det adm "
        "vs inc corp co ltd jan feb aug sept sep oct nov dec".split()
    )
    sentence_openers = frozenset("The He She It They We But This There In".split())  # even then
    prepositions: frozenset[str] = frozenset()
    pronouns: Mapping[str, Pronoun] = MappingProxyType({})  # the personal ones, in lower case
    present_auxiliaries: frozenset[str] = frozenset()
    speech_verbs: frozenset[str] = frozenset()  # the forms that attribute a quotation
    quoting_verbs: frozenset[str] = frozenset()  # those, and others that may stand beside one
    subject_pronouns: frozenset[str] = frozenset()
    negations: frozenset[str] = frozenset()
    quoting_of: frozenset[str] = frozenset()  # verbs whose object is the speaker
    source_phrases: frozenset[tuple[str, ...]] = frozenset()  # of two words, before a speaker
    day_words: frozenset[str] = frozenset()  # each names a day by itself; in lower case
    relative_days: frozenset[str] = frozenset()  # those of them that have no capital
    time_modifiers: frozenset[str] = frozenset()  # before one of those
    ordinals: frozenset[str] = frozenset()  # that pick one of a series
    relatives: Mapping[str, Sequence[str]] = MappingProxyType({})  # with the types they stand for
    small_words: frozenset[str] = frozenset()  # that an acronym may skip
    articles: frozenset[str] = frozenset()  # that a name may need
    name_of = ""  # the word with which a name is spelt out: "the House of Commons"
    determiners: frozenset[str] = frozenset()  # the articles, and the indefinite ones
    name_prefixes: frozenset[str] = frozenset()  # that a hyphen joins to a name
    party_nicknames: Mapping[str, str] = MappingProxyType({})  # by `member_key`'s words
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

    @property
    def demonyms(self) -> Mapping[tuple[str, ...], str]:
        """The place that each adjective stands for: France, for "French"."""
        return {}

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

    def is_short_title(self, word: str) -> bool:
        """Whether it is one that is written with a stop, in either number: "Rep.", "Reps."."""
        stem = word.lower().removesuffix("s")
        return stem in self.abbreviations and self.is_title(stem)

    def is_title(self, word: str) -> bool:
        """Whether it can stand before a person's name without being part of it."""
        return False

    def is_glued(self, words: Sequence[str]) -> bool:
        """Whether three words are one to a reader: "al-Qaeda", "O'Neill", "U.S", "3.5", "F-16"."""
        if len(words) < 3 or not (words[0][0].isalnum() and words[2][0].isalnum()):
            return False
        left, mark, right = words
        is_initials = len(left) == len(right) == 1 and right.isupper()
        return (
            (mark == "." and is_initials)
            or (
                mark in ".,"
                and left.isdigit()
                and right.isdigit()
                and (mark == "." or len(right) == 3)
            )
            or (mark == "'" and len(left) == 1 and left.isalpha() and right.istitle())
            or (mark == "-" and left in self.name_prefixes)
            or (mark == "-" and left.isalpha() and left.isupper() and right.isdigit())
        )

    def read_name(self, before: Sequence[str], core: Sequence[str], is_person: bool) -> Name:
        """From the words of a name, and those before it in its phrase."""
        return Name(tuple(fold(self.lemma(word)) for word in core if word[0].isalnum()))

    def find_names(self, sentences: Sequence[Sequence[str]]) -> list[FoundName]:
        """In one document, for a ranker that reports only the mentions that it links."""
        return []

    def is_apposed(self, words: Sequence[str], phrase: range, found: FoundName) -> bool:
        """Whether a phrase of the sentence refers to the name that it ends with."""
        return False

    def type_of(self, words: Sequence[str]) -> str:
        """Of a phrase without a name, where no ranker says."""
        return "thing"

    def as_label(self, phrase: str) -> str:
        """In the form that a dictionary would give."""
        return phrase

    def continues_date(self, word: str) -> bool:
        return word[0].isdigit()

    def read_time(
        self, before: str, words: Sequence[str], today: date | None, is_ahead: bool
    ) -> When | None:
        """From a time's phrase and the word before it. `is_ahead`: the event is yet to happen."""
        return None

    def without_titles(self, name: str) -> str:
        return name

    def is_past(self, verb: str) -> bool:
        return False

    def in_place_of(
        self, words: Sequence[str], place: int, referent: Referent, is_possessive: bool
    ) -> tuple[str, int] | None:
        """What can replace the word at `place` of a sentence, and how many words it takes the place
        of. None unless that is a pronoun of the third person, and the result is grammatical."""
        return None

    def usual_gender(self, word: str, is_name: bool) -> str | None:
        """Of those who have a given name, which is folded, or whom a noun describes."""
        return None

    def surname(self, name: Words) -> str:
        return name[-1]

    def may_be_one_person(self, one: Words, other: Words, alike: Alike = str.__eq__) -> bool:
        return is_within(one, other, alike) or is_within(other, one, alike)

    def is_full_name(self, name: Words) -> bool:
        return len(self.without_generation(name)) > 1

    def without_generation(self, name: Words) -> Words:
        return name

    def differ_in_generation(self, one: Words, other: Words) -> bool:
        """Whether one has a "Jr" that the other, which begins in the same way, lacks."""
        return False

    def likeness(self, one: Words, other: Words) -> str | None:
        """Of two full names. A `variant` is mostly the same person's, and a `loose` one may be."""
        if not self.may_be_one_person(one, other):
            is_misspelt = one[:-1] == other[:-1] and are_spelt_alike(one[-1], other[-1])
            return "loose" if is_misspelt else None
        return "variant" if (one[0], one[-1]) == (other[0], other[-1]) else "loose"

    def is_courtesy(self, title: str) -> bool:
        """Whether a title, such as "mr", says nothing of what its bearer does."""
        return False

    def read_age(self, phrase: Sequence[str], after: Sequence[str]) -> int | None:
        """From the words of a mention, and those that follow it."""
        return None

    def alias_cue(self, before: Sequence[str]) -> Cue | None:
        """From the words before a name."""
        return None

    def qualifier(self, after: Sequence[str]) -> Words:
        """From the words after a place's name, that of the region that it is in."""
        return ()

    def may_be_one_place(self, short: Words, long: Words) -> bool:
        """As "New York" and "New York City" are, or "Iran" and "the Republic of Iran"."""
        rest = long[: -len(short)]
        is_after_of = long[-len(short) :] == short and bool(rest) and rest[-1] in self.small_words
        is_start = all(map(are_spelt_alike, short, long))
        return (
            is_start or is_after_of or self.is_common_name(short) or self.abbreviates(short, long)
        )

    def ends_a_body(self, word: str) -> bool:
        return False

    def is_common_name(self, name: Words) -> bool:
        """Whether many bodies have it, each in its own country or town."""
        return False

    def is_national(self, name: Words) -> bool:
        """Whether it is a common name of which a country has one: "the Supreme Court"."""
        return False

    def is_party(self, name: Words) -> bool:
        return False

    def spelling_key(self, name: Words) -> str:
        """The same for two ways to write one name: "Wal-Mart" and "Walmart"."""
        return "".join(name)

    def member_key(self, name: Words) -> Words:
        """The same for a party, its members and one of them."""
        return name

    def without_small_ends(self, name: Words) -> Words:
        """What is left of "Senate of" once its country is taken off."""
        kept = [place for place, word in enumerate(name) if word not in self.small_words]
        return name[kept[0] : kept[-1] + 1] if kept else name

    def initials(self, name: Words) -> str:
        return "".join(word[0] for word in name if word not in self.small_words)

    def abbreviates(self, short: Words, long: Words) -> bool:
        return abbreviates(short, long, self.small_words)

    def is_short_for(self, short: Words, long: Words) -> bool:
        return short != long and (is_within(short, long) or self.abbreviates(short, long))

    def are_related(self, one: Words, other: Words) -> bool:
        """Whether their spelling alone suggests that two names are of one thing."""
        short, long = sorted((one, other), key=len)
        return self.may_be_one_person(short, long, are_spelt_alike) or self.abbreviates(short, long)

    def phrase_head(self, words: Sequence[str]) -> int:
        """The head of a whole noun phrase, with all that may follow the head."""
        return self.head_index(words)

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
