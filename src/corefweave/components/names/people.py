"""Which named people are one. Two names that cannot be one person's never share a group."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from corefweave.components.entities import Entity
from corefweave.text.lang import Language
from corefweave.text.names import LEAST_LIKENESS, Words

MOST_RIVALS = 200  # groups that share a word of their names; a name with more is left as it is
LEAST_OTHER_GENDER = 0.34  # of a name's bearers; fewer are taken for slips of the ranker


class NameLink(NamedTuple):
    first: int  # mentions
    second: int
    score: float
    reason: str


class _Person:
    def __init__(
        self, name: Words, entities: Sequence[Entity], stories: Sequence[Hashable]
    ) -> None:
        self.name, self.names, self.mention = name, {name}, entities[0].bearers[name]
        self.stories = {stories[entity.document] for entity in entities}
        genders = Counter(entity.gender for entity in entities if entity.gender)
        self.gender = next((gender for gender, _ in genders.most_common(1)), None)
        self.size = len(entities)

    def may_be(self, other: "_Person", language: Language) -> bool:
        if self.gender and other.gender and self.gender != other.gender:
            return False
        return all(language.may_be_one_person(a, b) for a in self.names for b in other.names)

    def take_in(self, other: "_Person") -> None:
        self.names |= other.names
        self.stories |= other.stories
        self.gender = self.gender or other.gender


def link_people(
    entities: Iterable[Entity], stories: Sequence[Hashable], language: Language
) -> Iterator[NameLink]:
    """A full name links wherever it stands. A part of one needs a story, one for each document,
    in which it fits only one person."""
    entities = list(entities)
    in_full_names = {word for e in entities if len(e.fullest) > 1 for word in e.fullest}
    titled = {entity.fullest for entity in entities if entity.is_titled}
    bearers: dict[tuple[Words, Hashable], list[Entity]] = defaultdict(list)
    for entity in entities:
        name = entity.fullest
        is_whole = len(name) > 1 or not (name[0] in in_full_names or name in titled)  # "Pelé"
        bearers[name, None if is_whole else stories[entity.document]].append(entity)

    people = []
    for (name, story), namesakes in bearers.items():
        usual = language.usual_gender(name[0], True) if name[1:] else None
        for group in _by_gender(namesakes, usual):
            people.append(person := _Person(name, group, stories))
            score, reason = (0.98, "same name") if story is None else (0.85, "surname")
            yield from (NameLink(person.mention, e.bearers[name], score, reason) for e in group[1:])
    yield from _link_variants(people, language)
    yield from _link_spellings(people)


def _by_gender(entities: Sequence[Entity], usual: str | None) -> list[list[Entity]]:
    """Against the `usual` gender of a given name, one document's pronoun is a slip."""
    counts = Counter(entity.gender for entity in entities if entity.gender)
    if len(counts) < 2:
        return [list(entities)]
    (common, _), (rare, count) = sorted(counts.items(), key=lambda c: (-c[1], c[0] != usual))
    is_slip = count < LEAST_OTHER_GENDER * counts.total() or (count == 1 and common == usual)
    taken = {entity.document for entity in entities if entity.gender == common}
    apart = [
        e
        for e in entities
        if e.gender == rare and (not is_slip or e.is_titled or e.document in taken)
    ]
    return [group for group in ([e for e in entities if e not in apart], apart) if group]


def _link_variants(people: Sequence[_Person], language: Language) -> Iterator[NameLink]:
    """From the fullest names down, each joins the one person whom it can mean."""
    by_word: dict[tuple[str, Hashable], list[_Person]] = defaultdict(list)
    for person in sorted(people, key=lambda p: (-len(p.name), -len("".join(p.name)), -p.size)):
        is_full, last = len(person.name) > 1, language.surname(person.name)
        blocks = [by_word[last, story] for story in ([None] if is_full else person.stories)]
        rivals = dict.fromkeys(p for block in blocks if len(block) < MOST_RIVALS for p in block)
        fitting = [other for other in rivals if other.may_be(person, language)]
        near = [other for other in fitting if other.stories & person.stories]
        # Only with a middle name more, or a given name clipped, is a variant safe in any story.
        far = [
            other
            for other in fitting
            if is_full
            and language.surname(other.name) == last
            and other.name[0] not in person.name[1:]
            and person.name[0] not in other.name[1:]
            and len(person.name[0]) > 1
        ]
        owner = person
        if len(chosen := near or far) == 1:
            owner = chosen[0]
            owner.take_in(person)
            score, reason = (0.9, "name variant") if is_full else (0.85, "surname")
            yield NameLink(owner.mention, person.mention, score, reason)
        for key in ((word, story) for word in owner.name for story in (None, *person.stories)):
            if owner is person or owner not in by_word[key][:MOST_RIVALS]:
                by_word[key].append(owner)


def _link_spellings(people: Sequence[_Person]) -> Iterator[NameLink]:
    """In one story, the same given name and nearly the same surname: "Rait" and "Raite"."""
    firsts: dict[tuple[str, str, Hashable], _Person] = {}
    for person in (p for p in people if len(p.name) == 2):
        given, last = person.name
        for story in person.stories:
            other = firsts.setdefault((given, last[:3], story), person)
            is_alike = SequenceMatcher(None, last, other.name[1]).ratio() >= LEAST_LIKENESS
            if (
                last != other.name[1]
                and is_alike
                and len({person.gender, other.gender} - {None}) < 2
            ):
                yield NameLink(other.mention, person.mention, 0.8, "name variant")
                break
