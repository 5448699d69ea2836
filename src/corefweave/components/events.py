"""Who took part in an event, where and when: what the grammar of its sentence says, and no more."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property
from typing import NamedTuple

from corefweave.components.days import SentenceDays
from corefweave.components.entities import Traits
from corefweave.text.collection import Collection
from corefweave.text.names import is_headline
from corefweave.text.times import When

MOST_STEPS = 3  # from a trigger to a place: "struck the town of Valdera in Chile"
RECENT_MONTHS = 6


class Arguments(NamedTuple):
    """Entity mentions of the trigger's sentence."""

    agents: Sequence[int] = ()
    patients: Sequence[int] = ()
    others: Sequence[int] = ()
    places: Sequence[int] = ()
    when: When | None = None
    modifiers: Sequence[str] = ()  # of a noun: the lemmas of the rest of its phrase
    title: Sequence[str] = ()  # those of them that are names or numbers

    @property
    def entities(self) -> list[int]:
        return [*self.agents, *self.patients, *self.others, *self.places]


def phrase_of(collection: Collection, traits: Sequence[Traits], event: int) -> int | None:
    """The entity mention that has an event's head: "the deadly attack" for "attack"."""
    mentions, head = collection.mentions, traits[event].head
    beside = collection.sentence_mentions[mentions[event].sentence]
    same = (n for n in beside if traits[n].head == head and mentions[n].kind == "entity")
    return next(same, None)


class SentenceEvents:
    def __init__(
        self, collection: Collection, traits: Sequence[Traits], sentence: int, today: date | None
    ) -> None:
        self._collection, self._traits, self._today = collection, traits, today
        self._sentence = collection.sentences[sentence]
        self._days = SentenceDays(collection.language, self._sentence, today)
        numbers = collection.sentence_mentions[sentence]
        self._entities = {
            traits[n].head: n for n in numbers if collection.mentions[n].kind == "entity"
        }
        self._triggers = {
            traits[n].head: traits[n] for n in numbers if collection.mentions[n].kind == "event"
        }
        self._governed: dict[int | None, list[int]] = defaultdict(list)
        for number in self._entities.values():
            self._governed[traits[number].governor].append(number)

    def arguments(self, event: int) -> Arguments:
        trigger = self._traits[event]
        agents, patients = (list(self._party(head)) for head in (trigger.agent, trigger.patient))
        below = list(self._governed[trigger.head])
        if trigger.form == "noun" and trigger.role in ("subject", "passive subject"):
            # "The quake struck Valdera on Monday" dates and places the quake.
            below += [
                n for n in self._governed[trigger.governor] if self._traits[n].head != trigger.head
            ]
        times = (self._time_of(n, trigger) for n in below if self._traits[n].type == "time")
        others = [
            number
            for number in self._governed[trigger.head]
            if self._traits[number].type not in ("time", "place")
            and self._traits[number].role
            in ("oblique", "complement", "object", "modifier", "possessor")
            and number not in (*agents, *patients)
        ]
        places = [n for n in self._places(below) if n not in agents]
        when = next(filter(None, times), None) or self._loose_days.get(trigger.head)
        return Arguments(agents, patients, others, places, when, *self._modifiers(event))

    def time(self, mention: int, is_ahead: bool = False) -> When | None:
        return self._days.read(self._collection.mentions[mention].words, is_ahead)

    def _time_of(self, mention: int, trigger: Traits) -> When | None:
        """The verb that has it says if it is ahead: "The trial will open on Monday", and, unless
        that month is just past, "The trial opens in June"."""
        governor, today = self._traits[mention].governor, self._today
        verb = trigger if governor is None else self._triggers.get(governor, trigger)
        when = self.time(mention, verb.mood == "unreal")
        word = self._sentence.words[self._place(verb.head)]
        is_present = verb.form == "verb" and not self._collection.language.is_past(word)
        if is_present and today and when and when.year and when.month:
            months_ago = 12 * (today.year - when.year) + today.month - when.month
            return self.time(mention, is_ahead=True) if months_ago > RECENT_MONTHS else when
        return when

    def _party(self, head: int | None) -> Iterator[int]:
        """The entity at a head, and those that "and" joins to it."""
        number = self._entities.get(head) if head is not None else None
        if number is not None and self._traits[number].type != "time":
            yield self._name_for(number)
            yield from (n for n in self._governed[head] if self._traits[n].role == "conjunct")

    def _modifiers(self, event: int) -> tuple[list[str], list[str]]:
        trigger, words = self._traits[event], self._sentence.words
        if trigger.form != "noun":
            return [], []
        phrases = event, self._entities.get(trigger.head, event)
        places = {p for n in phrases for p in range(len(words))[self._collection.mentions[n].words]}
        rest = [words[place] for place in sorted(places - {self._place(trigger.head)})]
        title = [word for word in rest if not word[0].islower()]
        lemmas = self._collection.language.content_lemmas
        return lemmas(rest), [] if not title or self._is_headline else lemmas(title)

    @cached_property
    def _is_headline(self) -> bool:
        """A headline capitalises every word, so its capitals mark no names."""
        return is_headline(self._sentence.words)

    def _place(self, offset: int) -> int:
        return bisect_left(self._sentence.offsets, offset)

    def _name_for(self, number: int) -> int:
        """In "Ann Lee, the nominee, spoke", it is Ann Lee who speaks."""
        role = self._traits[number]
        named = self._entities.get(role.governor) if role.governor is not None else None
        if named is None or role.type != "person" or role.form != "noun" or role.plural:
            return number
        name = self._traits[named]
        is_apposed = role.role in ("apposition", "complement") and name.head < role.head
        return named if is_apposed and name.is_personal_name else number

    @cached_property
    def _loose_days(self) -> dict[int, When]:
        entities = {head: self._traits[number] for head, number in self._entities.items()}
        return self._days.unattached(entities, self._triggers)

    def _places(self, mentions: Sequence[int]) -> Iterator[int]:
        for _ in range(MOST_STEPS):
            places = [n for n in mentions if self._traits[n].type == "place"]
            yield from places
            mentions = [n for place in places for n in self._governed[self._traits[place].head]]
