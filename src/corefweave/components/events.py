"""Who took part in an event, where and when: what the grammar of its sentence says, and no more."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from corefweave.components.days import SentenceDays
from corefweave.components.entities import Traits
from corefweave.text.collection import Collection
from corefweave.text.names import is_headline
from corefweave.text.times import When

MOST_STEPS = 3  # from a trigger to a place: "struck the town of Valdera in Chile"
SCORE_REACH = 6  # words each way
_SCORE = re.compile(r"\b(\d{1,3}) [-–] (\d{1,3})\b")


class Arguments(NamedTuple):
    """Entity mentions of the trigger's sentence."""

    agents: Sequence[int] = ()
    patients: Sequence[int] = ()
    others: Sequence[int] = ()
    places: Sequence[int] = ()
    when: When | None = None
    title: Sequence[str] = ()  # of a named event, less its last word
    opponents: Sequence[int] = ()  # these two are of a contest
    score: tuple[int, int] | None = None  # the higher first

    @property
    def entities(self) -> list[int]:
        return [*self.agents, *self.patients, *self.others, *self.places]


class SentenceEvents:
    def __init__(
        self, collection: Collection, traits: Sequence[Traits], sentence: int, today: date | None
    ) -> None:
        self._collection, self._traits = collection, traits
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
        times = (
            self.time(n, trigger.mood == "unreal") for n in below if self._traits[n].type == "time"
        )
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
        found = Arguments(agents, patients, others, places, when, self._title(trigger))
        language = self._collection.language
        lemma = language.lemma(self._sentence.words[self._place(trigger.head)])
        if lemma in language.personal_events and trigger.form == "noun":
            bearers = self._people([*agents, *patients, *others]) or self._bearers(trigger)
            return found._replace(agents=[], patients=bearers) if bearers else found
        return self._as_contest(trigger, found) if lemma in language.contests else found

    def time(self, mention: int, is_ahead: bool = False) -> When | None:
        return self._days.read(self._collection.mentions[mention].words, is_ahead)

    def _party(self, head: int | None) -> Iterator[int]:
        """The entity at a head, and those that "and" joins to it."""
        number = self._entities.get(head) if head is not None else None
        if number is not None and self._traits[number].type != "time":
            yield self._name_for(number)
            yield from (n for n in self._governed[head] if self._traits[n].role == "conjunct")

    def _title(self, trigger: Traits) -> list[str]:
        words, place = self._sentence.words, self._place(trigger.head)
        if trigger.form != "noun" or not words[place][0].isupper() or is_headline(words):
            return []
        capitals = takewhile(lambda word: word[0].isupper(), reversed(words[:place]))
        return self._collection.language.content_lemmas(capitals)

    def _people(self, mentions: Sequence[int]) -> list[int]:
        return [number for number in mentions if self._traits[number].type == "person"]

    def _bearers(self, trigger: Traits) -> list[int]:
        """The people in the clause that a noun belongs to: those whom it is done to, or who act."""
        head = trigger.governor
        for _ in range(MOST_STEPS):
            if head is None:
                break
            verb, noun = self._triggers.get(head), self._entities.get(head)
            if noun is not None and self._people([noun]):
                return [noun]
            parties = [*self._party(verb.patient), *self._party(verb.agent)] if verb else []
            subjects = [n for n in self._governed[head] if self._traits[n].role.endswith("subject")]
            if people := self._people([*parties, *subjects]):
                return people[:1]
            head = verb.governor if verb else None if noun is None else self._traits[noun].governor
        return []

    def _as_contest(self, trigger: Traits, found: Arguments) -> Arguments:
        """In "a 2-0 win over Chile", Chile is no place."""
        words, place = self._sentence.words, self._place(trigger.head)
        opponents = [
            number
            for number in self._entities.values()
            if place < (start := self._collection.mentions[number].words.start) <= place + 2
            and words[start - 1] in self._collection.language.before_opponents
        ]
        near = " ".join(words[max(place - SCORE_REACH, 0) : place + SCORE_REACH + 1])
        goals = [sorted(map(int, pair), reverse=True) for pair in _SCORE.findall(near)]
        return found._replace(
            others=[*dict.fromkeys([*opponents, *found.others])],
            places=[number for number in found.places if number not in opponents],
            opponents=opponents,
            score=(goals[0][0], goals[0][1]) if len(goals) == 1 else None,
        )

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
