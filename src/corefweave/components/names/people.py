"""Which named people are one: namesakes part on evidence, and variants and surnames join on it."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from corefweave.components.groups import grouped
from corefweave.components.names.aliases import LEAST_SHARE, Witnesses
from corefweave.components.names.profiles import Profile
from corefweave.components.names.scorer import NameScorer
from corefweave.components.names.uses import Use
from corefweave.text.lang import Language
from corefweave.text.names import Words

MOST_RIVALS = 50  # of one name; the largest are compared
MOST_IN_BLOCK = 500
LEAST_OTHER_GENDER = 0.34  # of a name's uses; fewer are taken for slips of the reader


def link_people(
    uses: Sequence[Use], witnesses: Witnesses, scorer: NameScorer, language: Language
) -> list[Profile]:
    by_name = grouped(uses, lambda use: use.name)
    in_full_names = {word for name in by_name if language.is_full_name(name) for word in name}
    endings = Counter(use.name[n:] for use in uses for n in range(1, len(use.name) - 1))

    def is_whole(name: Words) -> bool:
        """As "Pelé" is, and "Ms Lee" and "Van Hollen" are not."""
        if language.is_full_name(name):
            return endings[name] < len(by_name[name]) or bool(language.usual_gender(name[0], True))
        return name[0] not in in_full_names and not any(u.entity.is_titled for u in by_name[name])

    people = [
        person
        for name in filter(is_whole, by_name)
        for group in _by_gender(by_name[name], language)
        for person in _namesakes(group, scorer)
    ]
    people = _with_variants(_with_aliases(people, witnesses), scorer, language)
    short = [use for name in by_name if not is_whole(name) for use in by_name[name]]
    return [*people, *_unclaimed(short, people, scorer, language)]


def _in_stories(uses: Sequence[Use]) -> list[Profile]:
    """In one story, only an age can show that a name is two people's."""
    parts = grouped(uses, lambda use: (use.story, use.context.age)).values()
    return list(map(Profile, parts))


def _namesakes(uses: Sequence[Use], scorer: NameScorer) -> list[Profile]:
    """The people who share one name. Those with an age come first, since only they surely part. A
    second pass joins those who grew alike in the first."""
    if not uses[1:]:
        return [Profile(uses)]
    people = _in_stories(uses)
    for _ in range(2):
        parts = sorted(people, key=lambda p: (bool(p.uses[0].context.age), len(p)), reverse=True)
        people = []
        for part in parts:
            if found := scorer.same_entity(part, ((p, "same") for p in people[:MOST_RIVALS])):
                found.profile.take_in(part, found.chance, "same name")
            else:
                people.append(part)
    return people


def _by_gender(uses: Sequence[Use], language: Language) -> list[Sequence[Use]]:
    """Against the usual gender of a given name, one document's pronoun is a slip."""
    counts = Counter(use.entity.gender for use in uses if use.entity.gender)
    if len(counts) < 2:
        return [uses]
    usual = language.usual_gender(uses[0].name[0], True) if uses[0].name[1:] else None
    (common, _), (rare, count) = sorted(counts.items(), key=lambda c: (-c[1], c[0] != usual))
    is_slip = count < LEAST_OTHER_GENDER * counts.total() or (count == 1 and common == usual)
    taken = {use.document for use in uses if use.entity.gender == common}

    def is_apart(use: Use) -> bool:
        is_shown = not is_slip or use.entity.is_titled or use.document in taken
        return use.entity.gender == rare and is_shown

    return list(grouped(uses, is_apart).values())


def _with_aliases(people: Sequence[Profile], witnesses: Witnesses) -> list[Profile]:
    """A text may say that two names are one person's: "Leah Adeyemi, née Cottrell"."""
    owners = {person.name: person for person in sorted(people, key=len)}
    gone: set[Profile] = set()
    for pair, count in sorted(witnesses.said.items()):
        one, other = map(owners.get, pair)
        if one and other and gone.isdisjoint((one, other)):
            small, large = sorted((one, other), key=len)
            if count >= LEAST_SHARE * len(small):
                large.take_in(small, 0.9, "alias")
                gone.add(small)
    return [person for person in people if person not in gone]


def _with_variants(
    people: Sequence[Profile], scorer: NameScorer, language: Language
) -> list[Profile]:
    """From the fullest names down, each joins the person whom it most likely means."""
    blocks: dict[Hashable, list[Profile]] = defaultdict(list)
    kept = []

    def fullness(person: Profile) -> tuple[int, int, int]:
        return len(language.without_generation(person.name)), len(person), len("".join(person.name))

    for person in sorted(people, key=fullness, reverse=True):
        name = person.name
        keys = "".join(sorted("".join(name))), (name[0], language.surname(name)[:3])
        near = (other for key in (*keys, language.surname(name)) for other in blocks[key])
        rivals = ((other, _likeness(person, other, language)) for other in dict.fromkeys(near))
        owner = person
        if found := scorer.same_entity(person, ((p, like) for p, like in rivals if like)):
            owner = found.profile
            owner.take_in(person, found.chance, "name variant")
        else:
            kept.append(person)
        for key in (*keys, *name):
            if len(blocks[key]) < MOST_IN_BLOCK:
                blocks[key].append(owner)
    return kept


def _likeness(person: Profile, other: Profile, language: Language) -> str | None:
    """None if they cannot be one. Two given names meet only in a name that has them both."""
    name = person.name
    if name in other.names or _differ_in_gender(person, other):
        return None
    found = {theirs: language.likeness(name, theirs) for theirs in other.names}
    for theirs in (theirs for theirs, likeness in found.items() if not likeness):
        bridges = (n for n in other.names if found[n] and {name[0], theirs[0]} <= set(n))
        witnesses = sum(other.names[bridge] for bridge in bridges)
        if witnesses < LEAST_SHARE * min(len(person), other.names[theirs]):
            return None
    if 2 * sum(other.names[n] for n in found if found[n] == "variant") >= len(other):
        return "variant"
    # A document that has both as two entities knows best: a father and his son, or two sisters.
    is_seen_apart = len(person.documents & other.documents) > min(len(person), len(other)) / 5
    return "loose" if any(found.values()) and not is_seen_apart else None


def _unclaimed(
    uses: Sequence[Use], people: Sequence[Profile], scorer: NameScorer, language: Language
) -> Iterator[Profile]:
    """A part of a name joins, story by story, the person whom it means. These are the rest."""
    bearers = by_word(people)
    for name, of_name in grouped(uses, lambda use: use.name).items():
        rest: list[Profile] = []
        parts = grouped(of_name, lambda use: (use.story, use.entity.gender)).values()
        for part in sorted(map(Profile, parts), key=len, reverse=True):
            found = scorer.meaning(part, meanings(part, bearers[name[0]], language))
            others = ((p, "loose") for p in meanings(part, rest[:MOST_RIVALS], language))
            if found := found or scorer.same_entity(part, others):
                found.profile.take_in(part, found.chance, "surname")
            else:
                rest.append(part)
        yield from rest


def by_word(people: Sequence[Profile]) -> dict[str, list[Profile]]:
    """The largest of those who have each word in a name."""
    bearers: dict[str, list[Profile]] = defaultdict(list)
    for person in sorted(people, key=len, reverse=True):
        for word in {word for name in person.names for word in name}:
            if len(bearers[word]) < MOST_RIVALS:
                bearers[word].append(person)
    return bearers


def meanings(part: Profile, people: Sequence[Profile], language: Language) -> list[Profile]:
    return [
        person
        for person in people
        if not _differ_in_gender(part, person)
        and any(language.may_be_one_person(part.name, name) for name in person.names)
    ]


def _differ_in_gender(one: Profile, other: Profile) -> bool:
    return len({one.gender, other.gender} - {None}) > 1
