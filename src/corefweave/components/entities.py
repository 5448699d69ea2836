"""Mentions as the head ranker describes them, and the entities that their chains make."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from corefweave.components.groups import grouped
from corefweave.components.state import State
from corefweave.documents import Span
from corefweave.storage.columns import Column, Rows
from corefweave.text.collection import Collection
from corefweave.text.names import Words, fullest

_NO_NAMES: Counter[Words] = Counter()


class Traits(NamedTuple):
    """Of one mention. Each field is a mention attribute of the state; places are text offsets."""

    type: str  # one of the ranker's: for an entity, that may be `event`
    form: str  # name, noun, pronoun or coordination; for an event, verb or noun
    plural: bool
    head: int
    core_start: int
    core_end: int
    name: Words  # folded; empty if it is no name
    is_titled: bool
    is_acronym: bool
    gender: str | None  # as a pronoun or a title shows it
    role: str
    governor: int | None
    agent: int | None
    patient: int | None
    mood: str
    hidden: bool  # found in a document that came with its own mentions, and so not to be reported

    @property
    def core(self) -> Span:
        """The name without its titles, or else the head word; for an event, the trigger."""
        return self.core_start, self.core_end

    @property
    def is_personal_name(self) -> bool:
        return bool(self.name) and self.type == "person" and not self.plural


def traits_of(state: State) -> Sequence[Traits]:
    return Rows(Traits, *(state.mention_attributes[name] for name in Traits._fields)).to_read()


def as_columns(traits: Iterable[Traits]) -> dict[str, Column]:
    columns = {name: Column[Any]() for name in Traits._fields}
    Rows(Traits, *columns.values()).extend(traits)
    return columns


class Entity:
    """The mentions of one chain."""

    def __init__(
        self, mentions: Sequence[int], traits: Sequence[Traits], document: int = 0
    ) -> None:
        self.mentions, self.document, self._traits = mentions, document, traits
        described = [traits[mention] for mention in mentions]
        self.type = commonest_type(described) if described[1:] else described[0].type
        named = [mention for mention in described if mention.name]
        self.names = Counter([mention.name for mention in named]) if named else _NO_NAMES
        self.acronyms = tuple({mention.name for mention in named if mention.is_acronym})
        genders = [m.gender for m in described if m.gender in ("masculine", "feminine")]
        self.gender = max(dict.fromkeys(genders), key=genders.count, default=None)
        self.is_titled = any(mention.is_titled for mention in described)
        self.is_person = self.type == "person" and 2 * sum(m.plural for m in named) < len(named)

    @property
    def fullest(self) -> Words:
        return fullest(self.names)

    def first_called(self, name: Words) -> int:
        return next(mention for mention in self.mentions if self._traits[mention].name == name)


def commonest_type(traits: Iterable[Traits]) -> str:
    """A name says most, and a pronoun little, unless it has a gender."""
    votes: dict[str, float] = {}
    for mention in traits:
        weight = 2 if mention.name else 1 if mention.form != "pronoun" or mention.gender else 0.1
        votes[mention.type] = votes.get(mention.type, 0) + weight
    return max(sorted(votes), key=votes.__getitem__)


def named_entities(state: State, traits: Sequence[Traits]) -> list[Entity]:
    """What each chain has of each document, if that includes a name."""
    chains, mentions = state.chains().data, state.collection.mentions
    names = Column(described.name for described in traits)
    entities, shared = list[Entity](), dict[tuple, Counter[Words]]()
    for document, run in enumerate(state.collection.document_mentions):
        named = {chains[n] for n in run if names[n] and mentions[n].kind == "entity"}
        members = (n for n in run if chains[n] in named and mentions[n].kind == "entity")
        for some in grouped(members, chains.__getitem__).values():
            entities.append(entity := Entity(some, traits, document))
            entity.names = shared.setdefault(tuple(entity.names.items()), entity.names)  # for room
    return entities


def plain_traits(collection: Collection, number: int) -> Traits:
    """Of an entity mention that no ranker has described, and so has no role."""
    mention, language = collection.mentions[number], collection.language
    words = collection.mention_words(mention)
    pronoun = language.pronouns.get(words[0].lower()) if len(words) == 1 else None
    is_name = not pronoun and words[-1][0].isupper()
    gender = pronoun.gender if pronoun else None
    return Traits(
        type="person" if gender in ("masculine", "feminine") else "thing",
        form="pronoun" if pronoun else "name" if is_name else "noun",
        plural=bool(pronoun and pronoun.plural),
        head=collection.sentences[mention.sentence].offsets[mention.words.stop - 1],
        core_start=mention.span[0],
        core_end=mention.span[1],
        name=language.read_name((), words, False).words if is_name else (),
        is_titled=False,
        is_acronym=False,
        gender=gender,
        role="",
        governor=None,
        agent=None,
        patient=None,
        mood="asserted",
        hidden=False,
    )
