"""Linking one document's entities by their names, however far apart they stand."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from corefweave.components.entities import Entity
from corefweave.components.links import ReasonedLink
from corefweave.text.lang import Language
from corefweave.text.names import Words

MOST_RIVALS = 200  # people who share a word of their names; a name with more is left as it is

MayBeOne = Callable[[Words, Words], bool]


def link_in_document(
    entities: Iterable[Entity], language: Language, may_be_one: MayBeOne | None = None
) -> list[ReasonedLink]:
    """The links that names give among one document's entities. Dates get none."""
    named = [entity for entity in entities if entity.names and entity.type != "time"]
    people = [entity for entity in named if entity.is_person]
    # A reader often takes a firm for a person, but then gives it no title and no pronoun.
    others = [
        entity
        for entity in named
        if not entity.is_person or not (entity.gender or entity.is_titled or entity.fullest[1:])
    ]
    links = list(_link_people(people, language, may_be_one or language.may_be_one_person))
    in_people = {link.second for link in links if link.reason != "same name"}
    return [
        *links,
        *_link_others([e for e in others if e.first_called(e.fullest) not in in_people], language),
    ]


def _link_people(
    people: Sequence[Entity], language: Language, may_be_one: MayBeOne
) -> Iterator[ReasonedLink]:
    """From the fullest names down, each joins the one person whom it can mean."""
    by_word: dict[str, list[list[Entity]]] = defaultdict(list)
    for entity in sorted(people, key=lambda e: (-len(e.fullest), -len("".join(e.fullest)))):
        name = entity.fullest
        fitting = [
            group
            for group in by_word[language.surname(name)][:MOST_RIVALS]
            if all(len({entity.gender, other.gender} - {None}) < 2 for other in group)
            and all(may_be_one(name, theirs) for theirs in {other.fullest for other in group})
        ]
        same = [group for group in fitting if group[0].fullest == name]
        chosen = same[:1] or fitting
        # Beside "Carl Denholm Jr", "Denholm" may be his better-known father. The collection says.
        if len(chosen) == 1 and (name[1:] or same or _ends_in_surname(chosen[0][0], language)):
            first = chosen[0][0]
            if all((name, entity.gender) != (other.fullest, other.gender) for other in chosen[0]):
                chosen[0].append(entity)
            score, reason = (0.9, "name variant") if name[1:] else (0.85, "surname")
            score, reason = (0.98, "same name") if first.fullest == name else (score, reason)
            yield ReasonedLink(
                first.first_called(first.fullest), entity.first_called(name), score, reason
            )
        else:
            group = [entity]
            for word in set(name):
                by_word[word].append(group)


def _ends_in_surname(entity: Entity, language: Language) -> bool:
    return language.surname(entity.fullest) == entity.fullest[-1]


def _link_others(entities: Sequence[Entity], language: Language) -> Iterator[ReasonedLink]:
    """By a name that both have as their fullest, or that only one fuller name is shortened to."""
    firsts: dict[Words, Entity] = {}
    fuller: dict[Words, dict[Words, int]] = defaultdict(dict)
    for entity in entities:
        name = entity.fullest
        if (first := firsts.setdefault(name, entity)) is not entity:
            yield ReasonedLink(
                first.first_called(name), entity.first_called(name), 0.97, "same name"
            )
        for short in entity.names.keys() - {name}:
            fuller[short].setdefault(name, entity.first_called(short))
    spelt_out: dict[Words, dict[Words, int]] = defaultdict(dict)
    for name, entity in firsts.items():
        if len(initials := language.initials(name)) > 2:  # two letters fit too much
            spelt_out[initials,][name] = entity.first_called(name)
    for name, entity in firsts.items():
        is_acronym = not fuller[name] and name in entity.acronyms
        if len(found := [*(spelt_out if is_acronym else fuller)[name].values()]) == 1:
            score, reason = (0.8, "acronym") if is_acronym else (0.9, "same name")
            yield ReasonedLink(found[0], entity.first_called(name), score, reason)
