"""Which named bodies, places and things are one, with aliases learnt from the collection."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations

from corefweave.components.entities import Entity
from corefweave.components.names.people import NameLink
from corefweave.text.lang import Language
from corefweave.text.names import Words, fullest

LEAST_OTHER_TYPE = 0.25  # of a name's bearers; fewer are taken for slips of the ranker
LEAST_AGREEMENT = 0.6  # of the documents that have two names, those that take them for one
LEAST_MAJORITY = 0.75  # among the long names that a short one stands for
LEAST_WITNESSES = 2  # documents, for two names that look nothing alike


def link_bodies(
    entities: Iterable[Entity], stories: Sequence[Hashable], language: Language
) -> Iterator[NameLink]:
    """A name links wherever it stands, unless many things may have it: then it needs a story."""
    entities = list(entities)
    types = _Types(entities)
    aliases, ambiguous = _learn_aliases(entities, types, language)
    groups: dict[tuple[Words, str, Hashable], list[tuple[Words, int]]] = defaultdict(list)
    for entity in entities:
        name = _leading_name(entity, language)
        full, kind = aliases.get(name, name), types.of(entity, name)
        is_local = kind == "event" or full in ambiguous or language.is_common_name(full)
        story = stories[entity.document] if is_local else None
        groups[full, kind, story].append((name, entity.bearers[name]))

    for members in groups.values():
        firsts: dict[Words, int] = {}
        for name, mention in members:
            if firsts.setdefault(name, mention) != mention:
                yield NameLink(firsts[name], mention, 0.97, "same name")
        full = fullest(firsts)
        for name, mention in firsts.items():
            if name != full:
                reason = "acronym" if language.abbreviates(name, full) else "alias"
                yield NameLink(firsts[full], mention, 0.9, reason)
    yield from _link_acronyms(
        groups, {a for e in entities for a in e.acronyms}, entities, stories, language
    )


class _Types:
    def __init__(self, entities: Sequence[Entity]) -> None:
        self._votes: dict[Words, Counter[str]] = defaultdict(Counter)
        for entity in entities:
            for name in entity.names:
                self._votes[name][entity.type] += 1

    def usual(self, name: Words) -> str:
        return max(sorted(self._votes[name]), key=self._votes[name].__getitem__)

    def of(self, entity: Entity, name: Words) -> str:
        """A club often has its town's name. Any other two types of one name are one thing."""
        votes, usual = self._votes[name], self.usual(name)
        is_club = {entity.type, usual} == {"place", "organization"} and len(name) == 1
        is_frequent = votes[entity.type] >= max(LEAST_OTHER_TYPE * votes.total(), 2)
        return entity.type if is_club and is_frequent else usual


def _leading_name(entity: Entity, language: Language) -> Words:
    """Its commonest, or the fuller one that this is short for."""
    usual = max(entity.names, key=lambda name: (entity.names[name], len(name), name))
    longer = [name for name in entity.names if language.is_short_for(usual, name)]
    return max(longer, key=lambda name: (entity.names[name], -len(name), name), default=usual)


def _learn_aliases(
    entities: Sequence[Entity], types: _Types, language: Language
) -> tuple[Mapping[Words, Words], set[Words]]:
    """The name that each alias stands for, and the short names that stand for several."""
    documents: dict[Words, set[int]] = defaultdict(set)
    together: Counter[tuple[Words, Words]] = Counter()
    for entity in entities:
        for name in entity.names:
            documents[name].add(entity.document)
        names = sorted((name for name, _ in entity.names.most_common(6)), key=lambda n: (len(n), n))
        together.update(combinations(names, 2))

    longer: dict[Words, Counter[Words]] = defaultdict(Counter)
    aliases: dict[Words, Words] = {}
    for (short, long), count in sorted(together.items(), key=lambda item: (item[1], item[0])):
        agree = count >= LEAST_AGREEMENT * len(documents[short] & documents[long])
        if not agree or types.usual(short) != types.usual(long):
            continue
        rare, usual = sorted((short, long), key=lambda name: (len(documents[name]), name))
        if language.is_short_for(short, long):
            longer[short][long] = count
        elif count >= max(LEAST_WITNESSES, len(documents[rare]) / 10) and not any(
            map(language.is_common_name, (short, long))
        ):
            aliases[rare] = usual

    ambiguous = set()
    for short, counts in longer.items():
        best = max(sorted(counts), key=counts.__getitem__)
        kin = [
            name
            for name in counts
            if name == best
            or language.is_short_for(name, best)
            or language.is_short_for(best, name)
        ]
        if language.is_common_name(short):
            continue
        if sum(counts[name] for name in kin) >= LEAST_MAJORITY * counts.total():
            aliases.setdefault(short, best)
        elif len(documents[short]) < 4 * counts.total():  # otherwise it is a whole name itself
            ambiguous.add(short)
        else:
            aliases |= {name: short for name in kin if language.abbreviates(short, name)}
    return {name: _last_alias(name, aliases) for name in aliases}, ambiguous


def _last_alias(name: Words, aliases: Mapping[Words, Words]) -> Words:
    path = [name]
    while path[-1] in aliases and aliases[path[-1]] not in path:
        path.append(aliases[path[-1]])
    return min(path[path.index(aliases[path[-1]]) :]) if path[-1] in aliases else path[-1]


def _link_acronyms(
    groups: Mapping[tuple[Words, str, Hashable], Sequence[tuple[Words, int]]],
    acronyms: set[Words],
    entities: Sequence[Entity],
    stories: Sequence[Hashable],
    language: Language,
) -> Iterator[NameLink]:
    """One that no document spells out joins the only name in its stories with those initials."""
    story_of = {mention: stories[e.document] for e in entities for mention in e.bearers.values()}
    spelt_out: dict[tuple[str, str, Hashable], dict[Words, int]] = defaultdict(dict)
    for (full, kind, _), members in groups.items():
        for _, mention in members if len(full) > 1 else ():
            spelt_out[language.initials(full), kind, story_of[mention]][full] = mention
    for (full, kind, _), members in groups.items():
        if full in acronyms:
            keys = dict.fromkeys((full[0], kind, story_of[mention]) for _, mention in members)
            found = {name: mention for key in keys for name, mention in spelt_out[key].items()}
            if len(found) == 1:
                yield NameLink(min(found.values()), members[0][1], 0.8, "acronym")
