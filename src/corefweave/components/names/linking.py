"""All the links that names give."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from corefweave.components.entities import Entity
from corefweave.components.names.bodies import link_bodies
from corefweave.components.names.people import NameLink, link_people
from corefweave.text.lang import Language


def link_names(
    entities: Iterable[Entity], stories: Sequence[Hashable], language: Language
) -> list[NameLink]:
    """`stories` has one for each document. A date is no name: every week has its Monday."""
    named = [entity for entity in entities if entity.names and entity.type != "time"]
    balance: Counter[tuple[str, ...]] = Counter()
    for entity in named:
        balance[entity.fullest] += 1 if entity.is_person else -1

    def is_person(entity: Entity) -> bool:
        """A single word is often both a person's and a place's. A longer name seldom is."""
        lead = balance[entity.fullest]
        outvoted = abs(lead) > (len(entity.fullest) == 1) * 4 and not entity.gender
        return lead > 0 if outvoted and (lead < 0 or len(entity.fullest) > 1) else entity.is_person

    return [
        *link_people(filter(is_person, named), stories, language),
        *link_bodies((entity for entity in named if not is_person(entity)), stories, language),
    ]
