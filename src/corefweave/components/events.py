"""Who took part in an event, where and when: what the grammar of its sentence says, and no more."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from corefweave.components.entities import Traits
from corefweave.text.collection import Collection
from corefweave.text.times import When

MOST_STEPS = 3  # from a trigger to a place: "struck the town of Valdera in Chile"
DATE_WORDS = 5  # after a time's head: "3 March , 2011"


class Arguments(NamedTuple):
    """Entity mentions of the trigger's sentence."""

    agents: Sequence[int] = ()
    patients: Sequence[int] = ()
    others: Sequence[int] = ()
    places: Sequence[int] = ()
    when: When | None = None


class SentenceEvents:
    def __init__(
        self, collection: Collection, traits: Sequence[Traits], sentence: int, today: date | None
    ) -> None:
        self._collection, self._traits, self._today = collection, traits, today
        self._sentence = collection.sentences[sentence]
        numbers = collection.sentence_mentions[sentence]
        self._entities = {
            traits[n].head: n for n in numbers if collection.mentions[n].kind == "entity"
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
        return Arguments(agents, patients, others, places, next(filter(None, times), None))

    def time(self, mention: int, is_ahead: bool = False) -> When | None:
        words, inside = self._sentence.words, self._collection.mentions[mention].words
        language, stop = self._collection.language, inside.stop
        while stop < min(len(words), inside.stop + DATE_WORDS) and language.continues_date(
            words[stop]
        ):
            stop += 1
        start = inside.start - (inside.start > 0 and words[inside.start - 1][0].isdigit())
        before = words[start - 1] if start else ""
        return language.read_time(before, words[start:stop], self._today, is_ahead)

    def _party(self, head: int | None) -> Iterator[int]:
        """The entity at a head, and those that "and" joins to it."""
        number = self._entities.get(head) if head is not None else None
        if number is not None and self._traits[number].type != "time":
            yield number
            yield from (n for n in self._governed[head] if self._traits[n].role == "conjunct")

    def _places(self, mentions: Sequence[int]) -> Iterator[int]:
        for _ in range(MOST_STEPS):
            places = [n for n in mentions if self._traits[n].type == "place"]
            yield from places
            mentions = [n for place in places for n in self._governed[self._traits[place].head]]
