"""The name and the type that each use is linked by, from all the uses of its wordings."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from corefweave.components.entities import Entity
from corefweave.components.names.gazetteer import COUNTRY, REGION, TOWN, Gazetteer
from corefweave.text.lang import Language
from corefweave.text.names import Words, fullest

LEAST_OTHER_TYPE = 0.25  # of a name's uses; fewer are taken for slips of the reader
LEAST_FOR_FULLER = 0.2


class NameTypes:
    """One odd type among many is noise, and no second entity."""

    def __init__(
        self, entities: Sequence[Entity], gazetteer: Gazetteer, language: Language
    ) -> None:
        self._gazetteer, self._language = gazetteer, language
        self._votes: dict[Words, Counter[str]] = defaultdict(Counter)
        for entity in entities:
            for name in entity.names:
                self._votes[name][_own_type(entity)] += 1
        self._personal = {name for entity in entities if _is_sure(entity) for name in entity.names}

    def __call__(self, entity: Entity) -> tuple[Words, str]:
        name = self._leading_name(entity)
        return name, self._type(entity, name)

    def _leading_name(self, entity: Entity) -> Words:
        """The document's commonest, or a fuller one. A name that is far rarer in the collection
        than its shorter form has often taken in a word too many."""
        names, language = entity.names, self._language
        usual = max(names, key=lambda name: (names[name], len(name), name))
        if not entity.is_person:
            fuller = (name for name in names if language.is_short_for(usual, name))
            return max(fuller, key=lambda name: (names[name], -len(name), name), default=usual)
        counts = {n: self._votes[n].total() for n in names if language.is_full_name(n)}
        known = [n for n in counts if counts[n] >= LEAST_FOR_FULLER * max(counts.values())]
        return fullest(known or [usual])

    def _type(self, entity: Entity, name: Words) -> str:
        votes, own, level = self._votes[name], _own_type(entity), self._gazetteer.level(name)
        others = Counter({kind: count for kind, count in votes.items() if kind != "person"})
        is_frequent = votes[own] >= max(LEAST_OTHER_TYPE * votes.total(), 2)
        if len(name) > 1:
            is_person = votes["person"] + _is_sure(entity) > others.total()
        elif name not in self._personal:  # a reader takes many a firm for a person
            is_person = votes["person"] > 2 * others.total()
        elif _is_sure(entity) or is_frequent or (own == "place" and level is not None):
            is_person = own == "person"  # the word is both a person's and a place's
        else:
            is_person = votes["person"] > others.total()
        if is_person or not others:
            return "person"
        is_country = level == COUNTRY or (
            others["organization"] and self._gazetteer.country_of(name) is not None
        )
        if is_country or (level == REGION and votes["place"]):
            return "place"
        is_club = level == TOWN and own in ("place", "organization") and len(name) == 1
        if is_club and is_frequent:
            return own
        if not self._gazetteer.senses(name):  # "at Brennock" reads as a place, but few places act
            if name[1:] and others["place"] and self._language.ends_a_body(name[-1]):
                return "organization"
            others["organization"] *= 2
        return max(sorted(others), key=others.__getitem__)


def _is_sure(entity: Entity) -> bool:
    """Whether a pronoun, a title or a given name shows that it is a person."""
    has_short_form = len(entity.names) > 1 and len(entity.fullest) > 1
    return entity.is_person and bool(entity.gender or entity.is_titled or has_short_form)


def _own_type(entity: Entity) -> str:
    """A name for several people is a group's."""
    return "organization" if entity.type == "person" and not entity.is_person else entity.type
