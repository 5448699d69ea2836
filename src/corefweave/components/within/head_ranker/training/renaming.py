"""Giving a training text other names, so that only its words can show what each one is."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

from corefweave.components.within.head_ranker.training import lexicon
from corefweave.components.within.head_ranker.training.edits import Edit, edited
from corefweave.components.within.head_ranker.training.examples import Example, Name
from corefweave.text.lang import Language
from corefweave.text.names import Words, fold

# In texts. A reader knows a name that many have, such as a country's, and so may the ranker.
RARE, WELL_KNOWN = 5, 40
OTHERS_SHARE = 0.4  # of the organizations and places that get a new name
FAMILY_FIRST_SHARE = 0.08
MIDDLE_SHARE = 0.12

Item = TypeVar("Item")
_Slot = tuple[str | None, bool, bool]  # a type, and whether the name is plural and follows "the"


def draw(items: Sequence[Item], rng: np.random.Generator) -> Item:
    return items[int(rng.integers(len(items)))]


def sample(items: Sequence[Item], most: int, rng: np.random.Generator) -> list[Item]:
    return [items[index] for index in rng.permutation(len(items))[:most]]


class Renamer:
    """It draws on the names of the examples, and keeps a given name's gender."""

    def __init__(self, examples: Sequence[Example], language: Language) -> None:
        self._language = language
        self._counts = Counter(word for example in examples for word in set(example.words))
        genders: dict[str, set[str]] = defaultdict(set)
        surnames: set[str] = set()
        others: dict[_Slot, set[Words]] = defaultdict(set)
        others["organization", True, True].update(lexicon.PARTIES)
        for example in examples:
            words, shown = example.words, _genders_of_chains(example, language)
            for name in example.names():
                wording = tuple(words[name.first : name.stop])
                if name.type != "person":
                    if name.head == name.stop - 1 and wording not in language.demonyms:
                        others[_slot(name, words)].add(wording)
                elif len(wording) > 1 and all(map(self._is_name, (wording[0], wording[-1]))):
                    surnames.add(wording[-1])
                    usual = language.usual_gender(fold(wording[0]), True)
                    gender = usual or shown.get(example.get(name.head, "chain"))
                    genders[wording[0]].update([gender] if gender else [])
        self._gender_of = {name: min(seen) for name, seen in genders.items() if len(seen) == 1}
        self._given: dict[str, list[str]] = defaultdict(list)
        for given, gender in sorted(self._gender_of.items()):
            self._given[gender].append(given)
        self._surnames = sorted(surnames)
        self._others = {slot: sorted(names) for slot, names in others.items()}

    def __call__(self, example: Example, rng: np.random.Generator) -> Example:
        if not self._surnames:
            return example
        words, names = example.words, example.names()
        people = [name for name in names if name.type == "person"]
        new = self._new_words(words, names, rng)
        edits = [*self._people(words, people, new, rng), *self._others_anew(example, names, rng)]
        inside = {word for edit in edits for word in range(edit.first, edit.stop)}
        edits += [
            Edit(place, place + 1, new[word], place)
            for place, word in enumerate(words)
            if word in new and place not in inside
        ]
        return edited(example, edits)

    def _new_words(
        self, words: Sequence[str], names: Sequence[Name], rng: np.random.Generator
    ) -> dict[str, Words]:
        """Word by word, so that the short forms of a name follow the full one."""
        new: dict[str, Words] = {}
        for name in sorted(names, key=lambda name: name.first - name.stop):
            for place in range(name.first, name.stop):
                word, is_person = words[place], name.type == "person"
                if word in new or not self._is_name(word):
                    continue
                if is_person and place == name.head > name.first:
                    new[word] = self._surname(rng)
                elif is_person and word in self._gender_of:
                    new[word] = self._given_name(self._gender_of[word], rng)
                elif self._counts[word] <= RARE:
                    # It may be a given name, whose gender is not known here.
                    new[word] = (self._invent(word, rng) if rng.random() < 0.3 else word,)
        return new

    def _people(
        self,
        words: Sequence[str],
        people: Sequence[Name],
        new: dict[str, Words],
        rng: np.random.Generator,
    ) -> Iterator[Edit]:
        wordings = dict.fromkeys(tuple(words[name.first : name.stop]) for name in people)
        whole: dict[Words, Words] = {}
        for given, surname in (w for w in wordings if len(w) == 2 and new.keys() >= set(w)):
            chance = rng.random()
            if chance < FAMILY_FIRST_SHARE and sum(surname in w[1:] for w in wordings) == 1:
                new[surname] = (_syllable(rng).title(),)
                new[given] = _syllable(rng).title(), "-", _syllable(rng)
                whole[given, surname] = *new[surname], *new[given]
            elif chance > 1 - MIDDLE_SHARE:
                other = self._given_name(self._gender_of.get(given, ""), rng)
                middles = [(other[0][0], "."), other, ("(", *other, ")"), ('"', *other, '"')]
                whole[given, surname] = *new[given], *draw(middles, rng), *new[surname]
        for name in people:
            wording = tuple(words[name.first : name.stop])
            renamed = whole.get(wording) or [w for word in wording for w in new.get(word, (word,))]
            if name.head == name.stop - 1:
                yield Edit(name.first, name.stop, renamed, name.head)

    def _others_anew(
        self, example: Example, names: Sequence[Name], rng: np.random.Generator
    ) -> Iterator[Edit]:
        """Only a name that the text has in one form, or its others would no longer fit it."""
        words, uses = example.words, defaultdict(list)
        for name in names:
            uses[tuple(words[name.first : name.stop])].append(name)
        keys = {
            wording: {*wording, "".join(word[0] for word in wording if word[0].isupper())}
            | ({example.get(name.head, "chain") for name in found} - {None})
            for wording, found in uses.items()
        }
        counts = Counter(key for of_wording in keys.values() for key in of_wording)
        for wording, found in uses.items():
            is_alone = all(counts[k] == 1 for k in keys[wording] if len(str(k)) > 1 or k != str(k))
            slot = max((_slot(name, words) for name in found), key=lambda slot: slot[1:])
            is_town = slot[0] == "place" and min(self._counts[w] for w in wording) < WELL_KNOWN
            if is_alone and (is_town or slot[0] == "organization") and rng.random() < OTHERS_SHARE:
                renamed = self._other_name(slot, rng) or wording
                yield from (Edit(name.first, name.stop, renamed, name.head) for name in found)

    def _other_name(self, slot: _Slot, rng: np.random.Generator) -> Words:
        (kind, is_plural, has_article), chance = slot, rng.random()
        if kind == "organization" and not is_plural and chance < 0.15:
            return ("".join(draw(self._surnames, rng)[0] for _ in range(rng.integers(2, 5))),)
        if not (is_plural or has_article) and chance < 0.65:
            invented = self._invent(draw(self._surnames, rng), rng)
            if kind == "organization" and chance < 0.22:
                places = self._others.get(("place", False, False), [(invented,)])
                return draw(lexicon.FIELDS, rng), *draw(places, rng)
            return (invented,)
        return draw(self._others.get(slot, [()]), rng)

    def _surname(self, rng: np.random.Generator) -> Words:
        surname, chance = draw(self._surnames, rng), rng.random()
        if chance < 0.07:
            return draw(self._surnames, rng), "-", surname
        if chance < 0.14:
            return *draw(lexicon.PARTICLES, rng), surname
        return (surname if chance < 0.7 else self._invent(surname, rng),)

    def _given_name(self, gender: str, rng: np.random.Generator) -> Words:
        names = self._given.get(gender) or self._surnames
        first, second = draw(names, rng), draw(names, rng)
        return (first, "-", second) if rng.random() < 0.04 else (first,)

    def _invent(self, stem: str, rng: np.random.Generator) -> str:
        """It keeps the first letter, and so any acronym."""
        return stem[: rng.integers(3, 6)] + draw(self._surnames, rng)[-rng.integers(2, 6) :].lower()

    def _is_name(self, word: str) -> bool:
        is_capitalised = len(word) > 2 and word.isalpha() and word.istitle()
        is_mostly_so = self._counts[word] > 5 * self._counts[word.lower()]
        return is_capitalised and is_mostly_so and not self._language.is_title(word)


def _slot(name: Name, words: Sequence[str]) -> _Slot:
    has_article = name.first > 0 and words[name.first - 1].lower() == "the"
    is_plural = name.plural or (has_article and words[name.head].endswith("s"))
    return name.type, is_plural, has_article


def _syllable(rng: np.random.Generator) -> str:
    return draw(lexicon.ONSETS, rng) + draw(lexicon.RHYMES, rng)


def _genders_of_chains(example: Example, language: Language) -> dict[int, str]:
    pronouns = ((n, language.pronouns.get(word.lower())) for n, word in enumerate(example.words))
    return {
        chain: pronoun.gender
        for place, pronoun in pronouns
        if pronoun and pronoun.gender in ("masculine", "feminine")
        if (chain := example.get(place, "chain")) is not None
    }
