"""What is linked within a story: a document's entities, and single mentions of events."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from math import log
from typing import NamedTuple

import numpy as np

from corefweave.components.entities import Entity, traits_of
from corefweave.components.events import Arguments, SentenceEvents
from corefweave.components.state import State
from corefweave.components.story.facts import Facts
from corefweave.components.within.head_ranker.labels import TAGS
from corefweave.documents import Kind
from corefweave.text.dates import document_dates

MOST_DESCRIBED = 8  # of an entity's mentions; the later ones add little
WINDOWS = (1, 3, 7)  # content words on each side


class Item(NamedTuple):
    """The order of the last three is part of the stored weights."""

    mention: int  # at which its links end
    document: int
    sentence: int
    facts: Facts
    bags: Mapping[str, Sequence[str]]
    vectors: Mapping[str, np.ndarray]
    flags: Sequence[float]


class Story:
    """A state, read as items. `chains` has a number for each mention, until links merge them."""

    def __init__(self, state: State) -> None:
        self.collection, self.traits = state.collection, traits_of(state)
        self._named = state.mention_attributes["named"]
        self._raw = state.document_attributes["raw"]
        self._sentence_vectors = state.document_attributes["sentence_vectors"]
        # Named chains get numbers of their own, which hold even if a shard has cut their links.
        self.chains = np.array(
            [
                n if named < 0 else -1 - named
                for n, named in zip(state.chains(), self._named, strict=True)
            ],
            int,
        )
        dates = document_dates(self.collection.documents)
        self.dates = [dates.get(document.id) for document in self.collection.documents]
        self._events = lru_cache(maxsize=64)(self._sentence_events)
        self._lemmas = lru_cache(maxsize=1024)(self._sentence_lemmas)
        self._places = lru_cache(maxsize=64)(self._document_places)

    @cached_property
    def people(self) -> set[int]:
        """The chains that have a person's full name. A part of one may be anybody's."""
        return {
            -1 - named
            for named, mention in zip(self._named, self.traits, strict=True)
            if mention.is_personal_name
            and (len(mention.name) > 1 or mention.is_titled or mention.gender)
        }

    def arguments(self, event: int) -> Arguments:
        return self._events(self.collection.mentions[event].sentence).arguments(event)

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
        sentence, chain = self.collection.mentions[first].sentence, int(self.chains[first])
        plural = sum(traits.plural for traits in descriptions) / len(descriptions)
        is_someone = entity.type == "person" and not plural and (entity.gender or entity.is_person)
        when = self._events(sentence).time(first) if entity.type == "time" else None
        # "The Navy" is a description, and may join "the Indian Navy".
        is_common = entity.names and all(map(self.collection.language.is_common_name, entity.names))
        facts = Facts(
            named=frozenset([chain] * (chain < 0 and not is_common)),
            genders=frozenset(filter(None, [entity.gender])),
            sorts=frozenset(
                ["someone"] if is_someone else ["other"] * bool(plural == 1 or entity.names)
            ),
            times=frozenset(filter(None, [when])),
        )
        governors = [
            self._word_at(n, traits.governor)
            for n, traits in zip(described, descriptions, strict=True)
        ]
        bags = {
            **self._bags(described),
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
        flags = [
            *self._flags(first),
            *(entity.type == kind for kind in TAGS["type"]),
            *(entity.gender is not None, chain < 0, bool(entity.names), plural),
            log(len(entity.mentions)),
        ]
        return Item(first, entity.document, sentence, facts, bags, self._vectors(described), flags)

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
            role: frozenset(self.chains[list(numbers)].tolist()) for role, numbers in roles.items()
        }
        is_verb = trigger.form == "verb"
        facts = Facts(
            actors=chains["agent"] & self.people,
            targets=chains["patient"] & self.people,
            speakers=chains["agent"] if trigger.type == "reporting" and is_verb else frozenset(),
            involved=chains["involved"],
            places=frozenset(chain for chain in chains["place"] if chain < 0),
            known_places=self._places(mention.document),
            moods=frozenset([trigger.mood] * is_verb),
            times=frozenset(filter(None, [found.when])),
        )
        bags = {
            **self._bags([number]),
            **{role: [str(chain) for chain in numbers] for role, numbers in chains.items()},
            **{
                f"{role} words": [self._word_at(n, self.traits[n].head) for n in numbers]
                for role, numbers in roles.items()
            },
            "governor": [word for word in [self._word_at(number, trigger.governor)] if word],
            "time": [str(found.when)] if found.when else [],
            "type": [trigger.type],
            "mood": [trigger.mood] * is_verb,
        }
        vectors = self._vectors([number])
        vectors |= {role: self._mean(roles[role], 1) for role in ("agent", "patient")}
        vectors["involved"] = self._mean(roles["involved"], 0)
        flags = [
            *self._flags(number),
            *(trigger.type == kind for kind in TAGS["event_type"]),
            *(is_verb and trigger.mood == mood for mood in TAGS["mood"]),
            *(bool(value) for value in (*roles.values(), found.when, facts.actors, facts.targets)),
            *(any(chain < 0 for chain in numbers) for numbers in chains.values()),
        ]
        return Item(number, mention.document, mention.sentence, facts, bags, vectors, flags)

    def _bags(self, mentions: Sequence[int]) -> dict[str, list[str]]:
        language, bags = self.collection.language, dict[str, list[str]]()
        for number in mentions:
            mention, traits = self.collection.mentions[number], self.traits[number]
            sentence, lemmas = (
                self.collection.sentences[mention.sentence],
                self._lemmas(mention.sentence),
            )
            words, head = sentence.words[mention.words], self._word_at(number, traits.head)
            before = [lemma for lemma in lemmas[: mention.words.start] if lemma][::-1]
            after = [lemma for lemma in lemmas[mention.words.stop :] if lemma]
            spelling = (
                f" {self.collection.documents[mention.document].text[slice(*traits.core)].lower()} "
            )
            neighbours = self.collection.sentence_mentions[mention.sentence]
            of_mention = {
                "head": [head],
                "stem": [head[:4]],
                "spelling": [spelling[start : start + 3] for start in range(len(spelling) - 2)],
                "phrase": language.content_lemmas(words),
                "whole": [" ".join(words).lower()],
                "numbers": [word for word in words if word[0].isdigit()],
                "before": before[:2],
                "after": after[:2],
                **{f"window {size}": before[:size] + after[:size] for size in WINDOWS},
                "sentence": before + after,
                "sentence names": language.name_lemmas(sentence.words[1:]),
                "sentence numbers": [word for word in sentence.words if word[0].isdigit()],
                "company": [
                    str(self.chains[other])
                    for other in neighbours
                    if self.collection.mentions[other].kind == "entity"
                    and self.chains[other] != self.chains[number]
                ],
            }
            for name, terms in of_mention.items():
                bags[name] = [*bags.get(name, ()), *terms]
        return bags

    def _vectors(self, mentions: Sequence[int]) -> dict[str, np.ndarray]:
        first = self.collection.mentions[mentions[0]]
        sentence, word = self.collection.sentences[first.sentence], self._mean(mentions, 0)
        sentences = np.frombuffer(self._sentence_vectors[first.document], np.float16)
        others = [n for n in self.collection.sentence_mentions[first.sentence] if n != mentions[0]]
        others.sort(key=lambda n: abs(self.traits[n].head - self.traits[mentions[0]].head))
        return {
            "word": word,
            "context": self._mean(mentions, 1),
            "sentence": sentences.reshape(-1, len(word))[sentence.position].astype(np.float32),
            "near": self._mean(others[:4], 0),
        }

    def _mean(self, mentions: Sequence[int], layer: int) -> np.ndarray:
        """Zero for no mention."""
        content = b"".join(self.traits[number].vector for number in mentions)
        rows = np.frombuffer(content, np.float16).reshape(-1, 2, len(self.traits[0].vector) // 4)
        return rows[:, layer].sum(0, np.float32) / max(len(mentions), 1)

    def _flags(self, number: int) -> list[float]:
        mention, traits = self.collection.mentions[number], self.traits[number]
        sentence = self.collection.sentences[mention.sentence]
        previous = ("", *sentence.words)[mention.words.start].lower()
        openers = {previous, sentence.words[mention.words.start].lower()}
        return [
            *(traits.role == role for role in TAGS["role"]),
            *(not openers.isdisjoint(group) for group in self.collection.language.opener_classes),
            traits.form == "noun",
            1 / (1 + sentence.position),
            log(len(sentence.words)),
            sentence.words[: mention.words.start].count('"') % 2,
        ]

    def _word_at(self, mention: int, offset: int | None) -> str:
        sentence = self.collection.sentences[self.collection.mentions[mention].sentence]
        if offset not in sentence.offsets:
            return ""
        return self.collection.language.lemma(sentence.words[sentence.offsets.index(offset)])

    def _sentence_events(self, sentence: int) -> SentenceEvents:
        today = self.dates[self.collection.sentences[sentence].document]
        return SentenceEvents(self.collection, self.traits, sentence, today)

    def _sentence_lemmas(self, sentence: int) -> list[str]:
        """Empty for a function word."""
        language, words = self.collection.language, self.collection.sentences[sentence].words
        return [language.lemma(word) if language.is_content(word) else "" for word in words]

    def _document_places(self, document: int) -> frozenset[int]:
        sentences = self.collection.document_sentences[document]
        numbers = (n for sentence in sentences for n in self.collection.sentence_mentions[sentence])
        return frozenset(
            -1 - self._named[n]
            for n in numbers
            if self._named[n] >= 0 and self.traits[n].type == "place"
        )
