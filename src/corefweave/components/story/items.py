"""What is linked within a story: a document's entities, and single mentions of events."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import reduce
from itertools import compress
from math import log
from operator import or_
from typing import NamedTuple

import numpy as np

from corefweave.components.entities import Entity, traits_of
from corefweave.components.events import Arguments, SentenceEvents, phrase_of
from corefweave.components.groups import grouped
from corefweave.components.state import State
from corefweave.components.story.facts import EntityFacts, EventFacts, Facts, united
from corefweave.components.story.wording import ALONE, IN_CONTEXT, Wording, one_hot
from corefweave.documents import Kind
from corefweave.storage.paging import paged_array
from corefweave.storage.sharing import recent
from corefweave.text.times import When

MOST_DESCRIBED = 8  # of an entity's mentions; the later ones add little


class Item(NamedTuple):
    mention: int  # at which its links end
    document: int
    sentence: int
    named: frozenset[int]  # the chain of its name, if it has one of its own
    facts: Facts
    bags: Mapping[str, Sequence[str]]
    vectors: Mapping[str, np.ndarray]
    flags: Mapping[str, float]

    def standing_for(self, items: Sequence["Item"]) -> "Item":
        """With the names and the facts of all these."""
        return self._replace(
            named=reduce(or_, (item.named for item in items)),
            facts=reduce(united, (item.facts for item in items)),
        )


class Anchors(NamedTuple):
    """What tells an event from others with its noun. Named chains are given by their numbers."""

    noun: str
    title: frozenset[str]
    own: frozenset[str]  # its title, its named arguments and its year
    beside: frozenset[str]  # the names and years in its sentence


class Story:
    """A state, read as items. `chains` has a number for each mention, until links merge them."""

    def __init__(self, state: State) -> None:
        self.collection, self.traits = state.collection, traits_of(state)
        self._readings = state.document_attributes["reading"]
        self._types = state.mention_attributes["type"]
        self._wording = Wording(state, self.traits)
        # Named chains get numbers of their own, which hold even if a shard has cut their links.
        chains, named = state.chains(), np.fromiter(state.mention_attributes["named"], np.int32)
        numbers = np.arange(len(chains), dtype=np.int32)
        numbers[chains[named >= 0]] = -1 - named[named >= 0]
        self._first_chains = paged_array(numbers[chains]).data
        self.chains = array("i", self._first_chains)
        self.people = set(compress(self.chains, state.mention_attributes["is_person"]))
        self.dates: Sequence[date | None] = state.document_attributes["date"]
        self.days = np.array([day.toordinal() if day else np.nan for day in self.dates])
        self._events = recent(self._sentence_events, 64)
        self._members = recent(self._document_chains, 64)
        self._places = recent(self._document_places, 64)

    def content(self, mentions: Sequence[int]) -> list:
        """All that these mentions' items depend on, with chains numbered as they come."""
        documents = sorted({self.collection.mentions[number].document for number in mentions})
        runs = [self.collection.document_mentions[document] for document in documents]
        places = {n: place for place, n in enumerate(n for run in runs for n in run)}
        numbers: dict[int, int] = {}
        chains = [numbers.setdefault(self.chains[n], len(numbers)) for n in places]
        return [
            [(self._readings[document], str(self.dates[document])) for document in documents],
            [places[number] for number in mentions],
            chains,
            [(t.name, t.form, t.type) for t in map(self.traits.__getitem__, places)],
            [(chain < 0) + (chain in self.people) for chain in numbers],
        ]

    def arguments(self, event: int) -> Arguments:
        return self._events(self.collection.mentions[event].sentence).arguments(event)

    def lemma(self, mention: int) -> str:
        return self._wording.lemma_at(mention, self.traits[mention].head)

    def word_vector(self, mention: int) -> np.ndarray:
        return self._wording.mean(self.collection.mentions[mention].document, [mention], ALONE)

    def anchors(self, event: int) -> Anchors:
        found, sentence = self.arguments(event), self.collection.mentions[event].sentence
        year = [found.when.year] if found.when and found.when.year else []
        names = self._with_names(self.collection.sentence_mentions[sentence])
        return Anchors(
            self.lemma(event),
            frozenset(found.title),
            frozenset(map(str, [*found.title, *self._with_names(found.entities), *year])),
            frozenset(map(str, [*names, *self._wording.years(sentence)])),
        )

    def coreferents(self, event: int) -> dict[str, list[str]]:
        """The reader links an event's noun phrase as it does any other."""
        collection, phrase = self.collection, phrase_of(self.collection, self.traits, event)
        if phrase is None:
            return {"phrase's chain": [], "words of its chain": []}
        chain = self._first_chains[phrase]
        others = self._members(collection.mentions[event].document)[chain][:MOST_DESCRIBED]
        words = (word for n in others for word in collection.mention_words(collection.mentions[n]))
        lemmas = collection.language.content_lemmas(words)
        return {"phrase's chain": [str(chain)], "words of its chain": lemmas}

    def names_in(self, document: int) -> list[int]:
        """The named chains that it mentions."""
        numbers = self.collection.document_mentions[document]
        return sorted({chain for chain in self.chains[numbers.start : numbers.stop] if chain < 0})

    def items(self, mentions: Iterable[int], kind: Kind) -> list[Item]:
        return self.entities(mentions) if kind == "entity" else self.events(mentions)

    def entities(self, mentions: Iterable[int]) -> list[Item]:
        """Not those of pronouns alone, nor an event's noun, which links as the event."""
        members: dict[tuple[int, int], list[int]] = {}
        triggers = set()
        for number in mentions:
            mention = self.collection.mentions[number]
            if mention.kind == "entity":
                members.setdefault((mention.document, self.chains[number]), []).append(number)
            else:
                triggers.add((mention.document, self.traits[number].head))
        items = []
        for (document, _), of_chain in members.items():
            full = [
                number
                for number in of_chain
                if (traits := self.traits[number]).form in ("name", "noun")
                and (traits.name or (document, traits.head) not in triggers)
            ]
            if full:
                items.append(
                    self._entity(Entity(of_chain, self.traits, document), full[:MOST_DESCRIBED])
                )
        return items

    def events(self, mentions: Iterable[int]) -> list[Item]:
        return [self._event(n) for n in mentions if self.collection.mentions[n].kind == "event"]

    def _entity(self, entity: Entity, described: Sequence[int]) -> Item:
        first, descriptions = described[0], [self.traits[number] for number in described]
        sentence, chain = self.collection.mentions[first].sentence, self.chains[first]
        plural = sum(traits.plural for traits in descriptions) / len(descriptions)
        is_someone = entity.type == "person" and not plural and (entity.gender or entity.is_person)
        when = self._events(sentence).time(first) if entity.type == "time" else None
        # "The Navy" is a description, and may join "the Indian Navy".
        is_common = entity.names and all(map(self.collection.language.is_common_name, entity.names))
        named = frozenset([chain] * (chain < 0 and not is_common))
        facts = EntityFacts(
            genders=frozenset(filter(None, [entity.gender])),
            sorts=frozenset(
                ["someone"] if is_someone else ["other"] * bool(plural == 1 or entity.names)
            ),
            times=frozenset(filter(None, [when])),
        )
        governors = [
            self._wording.lemma_at(n, traits.governor)
            for n, traits in zip(described, descriptions, strict=True)
        ]
        bags = {
            **self._wording.bags(described, self.chains),
            "name": [word for name in entity.names for word in name],
            "initials": [
                self.collection.language.initials(n) if n[1:] else n[0] for n in entity.names
            ],
            "governor": [word for word in governors if word],
            "role": [
                f"{word} {t.role}" for word, t in zip(governors, descriptions, strict=True) if word
            ],
            "chain": [str(chain)],
            "type": [entity.type],
        }
        flags = {
            **self._wording.flags(first),
            **one_hot("type", entity.type),
            "has a gender": entity.gender is not None,
            "is in a named chain": chain < 0,
            "has a name": bool(entity.names),
            "plural": plural,
            "mentions": log(len(entity.mentions)),
        }
        vectors = self._wording.vectors(described)
        return Item(first, entity.document, sentence, named, facts, bags, vectors, flags)

    def _event(self, number: int) -> Item:
        mention, trigger, found = (
            self.collection.mentions[number],
            self.traits[number],
            self.arguments(number),
        )
        roles = {
            "agent": found.agents,
            "patient": found.patients,
            "involved": [*found.agents, *found.patients, *found.others],
            "place": found.places,
        }
        chains = {
            role: frozenset(self.chains[n] for n in numbers) for role, numbers in roles.items()
        }
        is_verb = trigger.form == "verb"
        passage_names, passage_words = self._wording.passage(mention.sentence)
        facts = EventFacts(
            actors=chains["agent"] & self.people,
            targets=chains["patient"] & self.people,
            speakers=chains["agent"] if trigger.type == "reporting" and is_verb else frozenset(),
            organizations=self._with_names(
                n for n in found.agents if self.traits[n].type == "organization"
            ),
            involved=chains["involved"],
            places=self._with_names(found.places),
            sentence_names=self._with_names(self.collection.sentence_mentions[mention.sentence]),
            document_places=self._places(mention.document),
            title=frozenset(found.title),
            modifiers=frozenset(found.modifiers),
            years=self._wording.years(mention.sentence),
            passage_names=passage_names,
            passage_words=passage_words,
            moods=frozenset([trigger.mood] * is_verb),
            times=frozenset(filter(None, [found.when or self._day_of_edition(number, found)])),
            told_by=frozenset(filter(None, [self._past_on(number)])),
        )
        bags = {
            **self._wording.bags([number], self.chains),
            **{role: [str(chain) for chain in numbers] for role, numbers in chains.items()},
            **{
                f"{role} words": [self._wording.lemma_at(n, self.traits[n].head) for n in numbers]
                for role, numbers in roles.items()
            },
            "governor": [
                word for word in [self._wording.lemma_at(number, trigger.governor)] if word
            ],
            "time": [str(found.when)] if found.when else [],
            "type": [trigger.type],
            "mood": [trigger.mood] * is_verb,
        }
        vectors = self._wording.vectors([number])
        for role, layer in (("agent", IN_CONTEXT), ("patient", IN_CONTEXT), ("involved", ALONE)):
            vectors[role] = self._wording.mean(mention.document, roles[role], layer)
        flags = {
            **self._wording.flags(number),
            **one_hot("event_type", trigger.type),
            **one_hot("mood", trigger.mood if is_verb else None),
            **{f"has {role}": bool(numbers) for role, numbers in roles.items()},
            "has a time": bool(found.when),
            "a person acts": bool(facts.actors),
            "a person undergoes": bool(facts.targets),
            **{f"named {role}": min(numbers, default=0) < 0 for role, numbers in chains.items()},
        }
        places = number, mention.document, mention.sentence
        return Item(*places, self._name_of(number), facts, bags, vectors, flags)

    def _name_of(self, event: int) -> frozenset[int]:
        """Its own named chain, or that of an entity's name such as "the French Open"."""
        phrase = phrase_of(self.collection, self.traits, event)
        names = [phrase] if phrase is not None and len(self.traits[phrase].name) > 1 else []
        return self._with_names([event]) or self._with_names(names)

    def _with_names(self, mentions: Iterable[int]) -> frozenset[int]:
        """Those of their chains that have a name."""
        return frozenset(chain for number in mentions if (chain := self.chains[number]) < 0)

    def _day_of_edition(self, event: int, found: Arguments) -> When | None:
        """In "won the Elmsford Marathon on Sunday", the verb's day says which marathon it is."""
        trigger, sentence = self.traits[event], self.collection.mentions[event].sentence
        if not found.title or trigger.role != "object":
            return None
        verbs = (
            number
            for number in self.collection.sentence_mentions[sentence]
            if self.traits[number].head == trigger.governor
            and self.traits[number].type == "occurrence"
        )
        return next((self.arguments(verb).when for verb in verbs), None)

    def _past_on(self, event: int) -> date | None:
        """The date of its article, if it is a verb in the past there."""
        mention, trigger = self.collection.mentions[event], self.traits[event]
        word = self.collection.mention_words(mention)[0]
        is_fact = trigger.form == "verb" and trigger.mood == "asserted"
        is_past = is_fact and self.collection.language.is_past(word)
        return self.dates[mention.document] if is_past else None

    def _sentence_events(self, sentence: int) -> SentenceEvents:
        today = self.dates[self.collection.sentences[sentence].document]
        return SentenceEvents(self.collection, self.traits, sentence, today)

    def _document_chains(self, document: int) -> dict[int, list[int]]:
        return grouped(self.collection.document_mentions[document], self._first_chains.__getitem__)

    def _document_places(self, document: int) -> frozenset[int]:
        return frozenset(
            self._first_chains[n]
            for n in self.collection.document_mentions[document]
            if self._first_chains[n] < 0 and self._types[n] == "place"
        )
