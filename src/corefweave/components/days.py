"""Reading a sentence's times, and giving its verbs the days that the ranker left unattached."""

from collections.abc import Mapping, Sequence
from datetime import date
from itertools import takewhile

from corefweave.components.entities import Traits
from corefweave.text.collection import Sentence
from corefweave.text.lang import Language
from corefweave.text.names import is_headline
from corefweave.text.times import When

DATE_WORDS = 5  # after a time's head: "3 March , 2011"
REACH = 10  # words back from a day to its verb
OPENING_SENTENCES = 2  # of an article: a headline or a date, and the lead
OPENING_WORDS = 3  # "Late on Monday"


class SentenceDays:
    def __init__(self, language: Language, sentence: Sentence, today: date | None) -> None:
        self._language, self._sentence, self._today = language, sentence, today

    def read(self, inside: slice, is_ahead: bool) -> When | None:
        words, start, stop = self._sentence.words, inside.start, inside.stop
        if self._is_dateline(start) or self._ends_a_name(stop - 1):
            return None
        if start and (words[start - 1][0].isdigit() or self._is_modifier(start - 1)):
            start -= 1
        stop += len(self._rest_of_date(stop))
        before = words[start - 1] if start else ""
        return self._language.read_time(before, words[start:stop], self._today, is_ahead)

    def unattached(
        self, entities: Mapping[int, Traits], triggers: Mapping[int, Traits]
    ) -> dict[int, When]:
        """All three are by the offsets of heads."""
        words, offsets, days = self._sentence.words, self._sentence.offsets, dict[int, When]()
        names = [range(*e.core) for e in entities.values() if e.name and e.type != "time"]
        for place, (word, offset) in enumerate(zip(words, offsets, strict=True)):
            if word.lower() not in self._language.day_words or "'" in words[place + 1 : place + 2]:
                continue
            is_attached = offset in entities and entities[offset].governor in triggers
            is_name = any(offset in name for name in names)  # "the Sunday Times"
            if is_attached or is_name:
                continue
            verb = self._verb_beside(place, triggers)
            if verb and (when := self.read(slice(place, place + 1), verb.mood == "unreal")):
                days.setdefault(verb.head, when)
        return days

    def _is_modifier(self, place: int) -> bool:
        return self._sentence.words[place].lower() in self._language.time_modifiers

    def _rest_of_date(self, start: int) -> Sequence[str]:
        following = self._sentence.words[start : start + DATE_WORDS]
        return list(takewhile(self._language.continues_date, following))

    def _is_dateline(self, place: int) -> bool:
        """As in "Monday, May 6, 2024 Police have…" and "LONDON, Monday - Police have…"."""
        words, days = self._sentence.words, self._language.day_words
        if self._sentence.position >= OPENING_SENTENCES:
            return False
        stop = place + 1 + len(self._rest_of_date(place + 1))
        is_alone = all(
            word.isupper() or word.lower() in days or self._language.continues_date(word)
            for word in words[: place + 1]
        )
        following = "".join(words[stop : stop + 1])
        is_cut_off = following in "-–—:" or (following[0].isupper() and words[stop - 1].isdigit())
        return is_alone and is_cut_off

    def _ends_a_name(self, place: int) -> bool:
        """In a sentence, "today" has a capital only as in "USA Today"."""
        words = self._sentence.words
        is_capital = place > 0 and words[place].istitle() and words[place - 1][0].isupper()
        is_relative = words[place].lower() in self._language.relative_days
        return is_relative and is_capital and not is_headline(words)

    def _verb_beside(self, place: int, triggers: Mapping[int, Traits]) -> Traits | None:
        """The main verb, for a word that opens the sentence; else the nearest in its clause."""
        words, offsets = self._sentence.words, self._sentence.offsets
        verbs = {head: trigger for head, trigger in triggers.items() if trigger.form == "verb"}
        if place < OPENING_WORDS:
            return next((verb for verb in verbs.values() if verb.role == "main clause"), None)
        clause = takewhile(lambda n: words[n] not in ",;(", range(place - 1, -1, -1)[:REACH])
        near = [*offsets[place + 1 : place + 2], *(offsets[n] for n in clause)]
        return next((verbs[offset] for offset in near if offset in verbs), None)
