"""Mentions as the head ranker describes them, and the entities that their chains make."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from corefweave.components.state import State
from corefweave.documents import Span
from corefweave.text.names import Words, fullest


class Traits(NamedTuple):
    """Of one mention. Each field is a mention attribute of the state; places are text offsets."""

    type: str  # one of the ranker's: for an entity, that may be `event`
    form: str  # name, noun, pronoun or coordination; for an event, verb or noun
    plural: bool
    head: int
    core: Span  # the name without its titles, or else the head word; for an event, the trigger
    name: Words  # folded; empty if it is no name
    is_titled: bool
    is_acronym: bool
    gender: str | None  # as a pronoun or a title shows it
    role: str
    governor: int | None
    agent: int | None
    patient: int | None
    mood: str
    vector: bytes  # float16 [2, width]: the head by itself, and in its context
    hidden: bool  # found in a document that came with its own mentions, and so not to be reported

    @property
    def is_personal_name(self) -> bool:
        return bool(self.name) and self.type == "person" and not self.plural


def traits_of(state: State) -> list[Traits]:
    traits = map(Traits._make, zip(*map(state.mention_attributes.get, Traits._fields), strict=True))
    return [row._replace(core=(row.core[0], row.core[1]), name=tuple(row.name)) for row in traits]


class Entity:
    """The mentions of one chain."""

    def __init__(
        self, mentions: Sequence[int], traits: Sequence[Traits], document: int = 0
    ) -> None:
        self.mentions, self.document = mentions, document
        described = [traits[mention] for mention in mentions]
        self.type = commonest_type(described)
        self.names = Counter(each.name for each in described if each.name)
        self.bearers = {traits[n].name: n for n in reversed(mentions)}  # the first with each name
        self.acronyms = {each.name for each in described if each.is_acronym}
        genders = Counter(
            each.gender for each in described if each.gender in ("masculine", "feminine")
        )
        self.gender = next((gender for gender, _ in genders.most_common(1)), None)
        self.is_titled = any(each.is_titled for each in described)
        plural_names = sum(each.plural for each in described if each.name)
        self.is_person = self.type == "person" and 2 * plural_names < self.names.total()

    @property
    def fullest(self) -> Words:
        return fullest(self.names)


def commonest_type(traits: Iterable[Traits]) -> str:
    """A name says most, and a pronoun little, unless it has a gender."""
    votes: dict[str, float] = {}
    for mention in traits:
        weight = 2 if mention.name else 1 if mention.form != "pronoun" or mention.gender else 0.1
        votes[mention.type] = votes.get(mention.type, 0) + weight
    return max(sorted(votes), key=votes.__getitem__)


def document_entities(state: State, traits: Sequence[Traits]) -> list[Entity]:
    """What each chain has of each document."""
    members: dict[tuple[int, int], list[int]] = {}
    chains = state.chains().tolist()
    for number, mention in enumerate(state.collection.mentions):
        if mention.kind == "entity":
            members.setdefault((mention.document, chains[number]), []).append(number)
    return [Entity(mentions, traits, document) for (document, _), mentions in members.items()]
