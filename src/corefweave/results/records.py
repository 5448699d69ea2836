"""An event chain's record: who, where and when, gathered from all its mentions."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from corefweave.components.days import OPENING_SENTENCES
from corefweave.components.entities import Traits
from corefweave.components.events import Arguments, SentenceEvents
from corefweave.components.groups import Key
from corefweave.results.event_labels import LONGEST, excerpt, noun_phrase
from corefweave.text.collection import Collection

ROLES = "agent", "patient", "participant", "place"
MOST_PARTICIPANTS = 5
LEAST_SHARE = 0.2  # of the mentions of the leading participant, for another to be one
LEAST_OPENINGS = 0.2  # of its documents, those that have it in the headline or the lead
NEWS_ROLES = "main clause", "conjunct"  # a reported clause often tells of long ago
LEAST_NAMING = 3  # documents with one phrase for an event, for that to be its label
MOST_LABELS = 40  # mentions that are tried, from the earliest in their articles


class Telling(NamedTuple):
    """What one mention of an event says in its own sentence."""

    mention: int
    roles: list[tuple[int, str]]  # an entity mention, and its part in the event
    day: str | None

    @classmethod
    def of(cls, mention: int, found: Arguments) -> "Telling":
        parties = zip(
            ROLES, (found.agents, found.patients, found.others, found.places), strict=True
        )
        roles = [(party, role) for role, some in parties for party in some]
        return cls(mention, roles, found.when.text if found.when else None)


class Record(NamedTuple):
    label: str
    participants: tuple[int, ...] = ()  # chains
    place: int | None = None
    when: str | None = None
    is_vague: bool = False  # background, or an event whose mentions do not say which it is
    agents: tuple[int, ...] = ()
    patients: tuple[int, ...] = ()
    evidence: int | None = None  # the mention whose sentence gave the label
    is_when_inferred: bool = False
    tellings: Sequence[Telling] = ()


class _Tally(dict[Key, int]):
    """A Counter takes longer to make than a lone mention takes to describe."""

    def add(self, keys: Iterable[Key]) -> None:
        for key in keys:
            self[key] = self.get(key, 0) + 1

    def ranked(self) -> list[Key]:
        return sorted(self, key=self.__getitem__, reverse=True)

    def leading(self) -> tuple[Key, ...]:
        least = LEAST_SHARE * max(self.values(), default=0)
        return tuple([key for key in self.ranked()[:MOST_PARTICIPANTS] if self[key] >= least])


class Recorder:
    """The masks say which chains have a name, and which have more than pronouns."""

    def __init__(
        self,
        collection: Collection,
        traits: Sequence[Traits],
        chain_of: Sequence[int],
        has_name: Sequence[object],
        has_label: Sequence[object],
        dates: Mapping[str, date],
    ) -> None:
        self._collection, self._traits, self._chain_of = collection, traits, chain_of
        self._has_name, self._has_label, self._dates = has_name, has_label, dates

        @lru_cache(maxsize=256)
        def events(sentence: int) -> SentenceEvents:
            document = collection.documents[collection.sentences[sentence].document]
            return SentenceEvents(collection, traits, sentence, dates.get(document.id))

        self._events = events

    def __call__(self, mentions: Sequence[int]) -> Record:
        found = {
            n: self._events(self._collection.mentions[n].sentence).arguments(n) for n in mentions
        }
        parties: _Tally[int] = _Tally()
        agents: _Tally[int] = _Tally()
        patients: _Tally[int] = _Tally()
        places: _Tally[int] = _Tally()
        times: _Tally[str] = _Tally()
        triggers: _Tally[str] = _Tally()
        for number, arguments in found.items():
            parties.add(self._chains([*arguments.agents, *arguments.patients, *arguments.others]))
            agents.add(self._chains(arguments.agents))
            patients.add(self._chains(arguments.patients))
            places.add(self._chains(arguments.places))
            times.add([arguments.when.text] if arguments.when and arguments.when.text else ())
            triggers.add([self._lemma(number)])
        participants = parties.leading()
        place = max(places, key=lambda chain: (self._has_name[chain], places[chain]), default=None)
        when = max(
            times,
            key=lambda text: (sum(n for t, n in times.items() if text.startswith(t)), len(text)),
            default=None,
        )
        has_name = any(self._has_name[n] for n in (*participants, place) if n is not None)
        is_told = when or has_name or len(participants) > 1
        is_vague = not (is_told and self._is_news(found))
        label, evidence = self._usual_name(found) or self._label(found, parties, triggers)
        reported = None if when else min(filter(None, map(self._day_as_news, found)), default=None)
        return Record(
            label,
            participants,
            place,
            reported.isoformat() if reported else when,
            is_vague,
            agents=agents.leading(),
            patients=patients.leading(),
            evidence=evidence,
            is_when_inferred=bool(reported),
            tellings=[Telling.of(*pair) for pair in found.items()],
        )

    def _is_news(self, found: Mapping[int, Arguments]) -> bool:
        """Articles open with it, or several call it by a name."""

        def documents(mentions: Iterable[int]) -> int:
            return len({self._collection.mentions[number].document for number in mentions})

        count, titled = documents(found), documents(n for n in found if found[n].title)
        openings = documents(filter(self._is_in_opening, found))
        return openings >= LEAST_OPENINGS * count or (titled > 1 and 2 * titled >= count)

    def _is_in_opening(self, mention: int) -> bool:
        sentence = self._collection.mentions[mention].sentence
        return self._collection.sentences[sentence].position < OPENING_SENTENCES

    def _usual_name(self, found: Mapping[int, Arguments]) -> tuple[str, int] | None:
        """With a mention: the phrase with a name or a year that most documents call it by."""
        collection, uses = self._collection, dict[str, dict[int, int]]()
        for number in (n for n in found if found[n].title):
            document = collection.mentions[number].document
            span = noun_phrase(collection, self._traits, number)
            phrase = collection.documents[document].text[slice(*span)]
            uses.setdefault(phrase, {}).setdefault(document, number)
        phrase = max(uses, key=lambda phrase: len(uses[phrase]), default="")
        if len(uses.get(phrase, ())) < LEAST_NAMING or len(phrase.split()) > LONGEST:
            return None
        first, *_ = uses[phrase].values()
        return phrase, first

    def _label(
        self, found: Mapping[int, Arguments], parties: _Tally[int], triggers: _Tally[str]
    ) -> tuple[str, int]:
        """With its mention. The best is clear and early, and has the chain's usual word and the
        names of its usual parties."""
        collection, mentions = self._collection, self._collection.mentions

        def position(number: int) -> int:
            return collection.sentences[mentions[number].sentence].position

        tried = sorted(found, key=position)[:MOST_LABELS]
        excerpts = {n: excerpt(collection, self._traits, n, found[n]) for n in tried}

        def merit(number: int) -> float:
            (start, end), clarity = excerpts[number]
            beside = collection.sentence_mentions[mentions[number].sentence]
            inside = [n for n in beside if start <= self._traits[n].head < end and n != number]
            names = {self._chain_of[n] for n in inside if self._traits[n].name}
            told = sum(parties.get(name, 0) for name in names) / len(found) + bool(names) / 2
            usual = triggers[self._lemma(number)] / len(found)
            return clarity * (0.5 + told) * (0.5 + usual) * (1 + 1 / (1 + position(number)))

        best = max(tried, key=merit) if tried[1:] else tried[0]
        text = collection.documents[mentions[best].document].text
        return text[slice(*excerpts[best].span)], best

    def _day_as_news(self, number: int) -> date | None:
        """The date of an article that opens with it as a fact, and gives no other time."""
        trigger, mention = self._traits[number], self._collection.mentions[number]
        beside = self._collection.sentence_mentions[mention.sentence]
        is_fact = trigger.form == "verb" and trigger.mood == "asserted"
        is_news = trigger.role in NEWS_ROLES and self._is_in_opening(number)
        if is_fact and is_news and all(self._traits[n].type != "time" for n in beside):
            return self._dates.get(self._collection.documents[mention.document].id)
        return None

    def _chains(self, mentions: Sequence[int]) -> list[int]:
        """Not those of pronouns alone, which tell a reader nothing."""
        chains = dict.fromkeys(map(self._chain_of.__getitem__, mentions))
        return [chain for chain in chains if self._has_label[chain]]

    def _lemma(self, number: int) -> str:
        sentence = self._collection.sentences[self._collection.mentions[number].sentence]
        word = sentence.words[sentence.offsets.index(self._traits[number].head)]
        return self._collection.language.lemma(word)
