"""English, with lemmas and function words from spaCy's look-up tables."""

import gzip
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from runpy import run_path
from types import MappingProxyType

from corefweave.text.lang import en_cues, en_demonyms, en_names, en_pronouns, en_times
from corefweave.text.lang.base import Cue, Language, Pronoun, Referent
from corefweave.text.names import Alike, Name, Words
from corefweave.text.times import When

_PRONOUNS = {
    "i me my mine myself": Pronoun(1, False),
    "we us our ours ourselves": Pronoun(1, True),
    "you your yours yourself yourselves": Pronoun(2, None),
    "he him his himself": Pronoun(3, False, "masculine"),
    "she her hers herself": Pronoun(3, False, "feminine"),
    "it its itself": Pronoun(3, False, "neuter"),
    "they them their theirs themselves": Pronoun(3, True),
}
_GENDERED = {
    noun: gender
    for gender, nouns in {
        "masculine": "man boy son father husband brother uncle nephew grandson grandfather dad "
        "boyfriend widower king prince businessman spokesman gunman policeman gentleman",
        "feminine": "woman girl daughter mother wife sister aunt niece granddaughter grandmother "
        "mum mom girlfriend widow queen princess businesswoman spokeswoman actress lady",
    }.items()
    for noun in nouns.split()
}
# What follows one of these describes the head, and is not it.
_AFTER_HEADS = frozenset(
    ", ( ; : — who whom whose which that where when like as than against between under without "
    "among behind before through upon within called named".split()
)
_AGENTS: tuple[str, ...] = ("person", "organization")


class English(Language):
    code = "en"
    letters = "[A-Za-z]"
    prepositions = frozenset(
        "of in on at for from with to by into near over about after off up out down".split()
    )
    pronouns = MappingProxyType(
        {w: pronoun for words, pronoun in _PRONOUNS.items() for w in words.split()}
    )
    present_auxiliaries = frozenset("is are be can may must will".split())
    speech_verbs = frozenset("said says told tweeted".split())
    quoting_verbs = speech_verbs.union(
        "added adds wrote writes asked asks continued replied argued explained noted warned".split()
    )
    subject_pronouns = frozenset("I he she it we they".split())
    negations = frozenset(("not", "never", "t"))  # the last is of "didn't"
    quoting_of = frozenset(("quoted", "quotes", "cited", "cites"))
    source_phrases = frozenset([("according", "to"), ("According", "to")])
    relative_days = frozenset(en_times.DAYS_AWAY)
    day_words = relative_days.union(en_times.WEEKDAYS)
    time_modifiers = frozenset(("last", "next", "this"))
    ordinals = frozenset("first second third fourth fifth final latest previous".split())
    relatives = MappingProxyType(
        {"who": _AGENTS, "whom": _AGENTS, "whose": _AGENTS, "where": ("place", "organization")}
        | dict.fromkeys(("which", "that"), ("organization", "place", "thing", "event"))
    )
    small_words = en_names.SMALL_WORDS
    name_of = "of"
    articles = frozenset(["the"])
    determiners = articles.union(("a", "an", "another"))
    name_prefixes = frozenset("al Al el El".split())
    party_nicknames = MappingProxyType(
        {"tory": "conservative", "gop": "republican", "dem": "democrat", "lib": "liberal"}
    )
    kmeans_stop_words = "english"
    pronoun_classes = (
        "he him his himself".split(),
        "she her hers herself".split(),
        "it its itself".split(),
        "they them their theirs themselves".split(),
        "i me my we us our you your".split(),
        "this that these those".split(),
        "who whom whose which where".split(),
    )
    opener_classes = (
        ("the", "this", "that"),
        ("a", "an", "another"),
        ("to", "will", "would", "could", "may"),
    )
    endings = ("s", "ed", "ing")

    @property
    def demonyms(self) -> Mapping[Words, str]:
        return en_demonyms.demonyms()

    def lemma(self, word: str) -> str:
        return _lemma(word)

    def match_form(self, word: str) -> str:
        return word.lower()

    def is_content(self, word: str) -> bool:
        return _is_content(word)

    def content_lemmas(self, words: Iterable[str]) -> list[str]:
        return list(map(_lemma, filter(_is_content, words)))

    def is_title(self, word: str) -> bool:
        return word.lower() in en_names.TITLES

    def read_name(self, before: Sequence[str], core: Sequence[str], is_person: bool) -> Name:
        return en_names.read_person(before, core) if is_person else en_names.read_other(core)

    def continues_date(self, word: str) -> bool:
        return word[0].isdigit() or word in (",", ".") or word.lower() in en_times.MONTHS

    def read_time(
        self, before: str, words: Sequence[str], today: date | None, is_ahead: bool
    ) -> When | None:
        return en_times.read_time(before, words, today, is_ahead)

    def without_titles(self, name: str) -> str:
        """A surname keeps its title: "Lord Woolf"."""
        words = name.split()
        while len(words) > 2 and self.is_title(words[0].rstrip(".")):
            del words[0]
        return " ".join(words)

    def is_past(self, verb: str) -> bool:
        word = verb.lower()
        return _lemma(word) != word and not word.endswith(("s", "ing"))

    def in_place_of(
        self, words: Sequence[str], place: int, referent: Referent, is_possessive: bool
    ) -> tuple[str, int] | None:
        return en_pronouns.in_place_of(words, place, referent, is_possessive, _lemma)

    def usual_gender(self, word: str, is_name: bool) -> str | None:
        return en_names.given_names().get(word) if is_name else _GENDERED.get(word.lower())

    def surname(self, name: Words) -> str:
        return next((word for word in name[:0:-1] if word not in en_names.GENERATIONS), name[0])

    def may_be_one_person(self, one: Words, other: Words, alike: Alike = str.__eq__) -> bool:
        return en_names.may_be_one_person(one, other, alike)

    def without_generation(self, name: Words) -> Words:
        return en_names.without_generation(name)

    def differ_in_generation(self, one: Words, other: Words) -> bool:
        marked = [name for name in (one, other) if name[-1] in en_names.GENERATIONS]
        # Beside "Carl Denholm Jr", a bare "Carl" may be him. Beside "Denholm Jr", "Denholm" is not.
        is_as_full = min(len(one), len(other)) > 1 or len(one + other) == 3
        return len(marked) == 1 and one[0] == other[0] and is_as_full

    def likeness(self, one: Words, other: Words) -> str | None:
        return en_names.likeness(one, other)

    def is_courtesy(self, title: str) -> bool:
        return title in ("mr", "mrs", "ms", "miss", "jr", "sr")

    def read_age(self, phrase: Sequence[str], after: Sequence[str]) -> int | None:
        return en_cues.read_age(phrase, after)

    def alias_cue(self, before: Sequence[str]) -> Cue | None:
        return en_cues.alias_cue(before)

    def qualifier(self, after: Sequence[str]) -> Words:
        words = en_cues.qualifier(after, _is_content)
        return en_names.read_other(words).words if words else ()

    def ends_a_body(self, word: str) -> bool:
        return word.lower() in en_names.BODIES

    def is_common_name(self, name: Words) -> bool:
        return en_names.COMMON_WORDS.issuperset(name)

    def is_national(self, name: Words) -> bool:
        is_states = name[0] == "state" and name[-1] != "department"
        is_local = is_states or not en_names.LOCAL_WORDS.isdisjoint(name)
        is_local &= name[0] not in ("national", "federal")
        is_bare = len(name) == 1 and name[0] not in en_names.NATIONAL_WORDS
        return self.is_common_name(name) and not (is_local or is_bare)

    def is_party(self, name: Words) -> bool:
        return len(name) > 1 and name[-1] == "party"

    def spelling_key(self, name: Words) -> str:
        """A common name may be turned round: "Department of Justice"."""
        if self.is_common_name(name):
            name = tuple(sorted(word for word in name if word not in self.small_words))
        is_initials = all(len(word) == 1 or word == "and" for word in name)  # "A&P" is not AP
        return "".join(word for word in name if word != "and" or is_initials)

    def member_key(self, name: Words) -> Words:
        *rest, last = name[:-1] if self.is_party(name) else name
        last = re.sub("(?<=crat)ic$|(?<!s)s$", "", re.sub("ies$", "y", last))
        return tuple(self.party_nicknames.get(word, word) for word in (*rest, last))

    def phrase_head(self, words: Sequence[str]) -> int:
        """That of two things joined is their conjunction, since each is the head of its own."""
        head = None
        padded = ["", *words, "", ""]
        for index, word in enumerate(words):
            previous, _, following = padded[index : index + 3]
            if head is not None and "-" not in (previous, following):
                is_link = word in self.prepositions or word in _AFTER_HEADS
                in_number = previous.isdigit() and following.isdigit()
                is_participle = (
                    head > 0
                    and word.islower()
                    and word.endswith(("ed", "ing"))
                    and following in (*self.prepositions, "a", "the")
                    and following != "of"
                )
                opens_clause = head > 0 and word.lower() in "i he she we they you".split()
                if (is_link and not in_number) or is_participle or opens_clause:
                    break
                names = previous[:1].isupper() and words[-1][:1].isupper()
                if word in ("and", "or") and (
                    names or following in "the a his her their my".split()
                ):
                    return index
            if word[0].isalnum() and (previous, word.lower()) != ("'", "s"):
                head = index
        return head or 0


def _package_file(package: str, path: str) -> Path:
    """Found without an import, since spaCy's takes seconds and brings torch with it."""
    spec = find_spec(package)
    assert spec and spec.origin, f"{package} is not installed"
    return Path(spec.origin).parent / path


@cache
def _lemma_table() -> dict[str, str]:
    path = _package_file("spacy_lookups_data", "data/en_lemma_lookup.json.gz")
    return json.loads(gzip.decompress(path.read_bytes()))


@cache
def _stop_words() -> frozenset[str]:
    words = run_path(str(_package_file("spacy", "lang/en/stop_words.py")))["STOP_WORDS"]
    # Single letters and the like are what is left of "n't", "'s" and "we'll".
    return frozenset({*words, "s", "t", "n", "d", "m", "ll", "ve", "don", "didn"})


@lru_cache(maxsize=1 << 18)
def _lemma(word: str) -> str:
    lowered = word.lower()
    return _lemma_table().get(lowered, lowered).lower()


@lru_cache(maxsize=1 << 18)
def _is_content(word: str) -> bool:
    return word[0].isalnum() and word.lower() not in _stop_words()
