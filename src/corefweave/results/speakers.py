"""Whose a quotation is, by the clause that a writer puts beside it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from corefweave.components.entities import Traits
from corefweave.components.within.head_ranker.document_words import DocumentWords

LONGEST_SUBJECT = 10  # words
MOST_STEPS = 3  # from "adding" up to the verb that has a subject


class Speakers:
    """Of one document. Its `entities` and `events` are mentions, by the offset of their heads."""

    def __init__(
        self,
        text: DocumentWords,
        traits: Sequence[Traits],
        entities: Mapping[int, int],
        events: Mapping[int, int],
        quotations: Sequence[range],
    ) -> None:
        self._text, self._traits, self._events = text, traits, events
        self._paragraphs = set(text.paragraphs)
        self._quoted = {text.starts[word] for words in quotations for word in words}
        self._agents = {
            head: n
            for head, n in entities.items()
            if head not in self._quoted and traits[n].type != "time"
            if traits[n].role not in ("modifier", "possessor")
        }
        self._subjects = {
            traits[n].governor: n
            for n in reversed(self._agents.values())
            if traits[n].role == "subject"
        }
        self._reports: dict[int, list[tuple[int, int]]] = defaultdict(list)  # by sentence
        for verb, speaker in self._find_reports():
            self._reports[text.sentence_of[verb]].append((verb, self._with_name(speaker)))

    def beside(self, words: range) -> int | None:
        """Whoever is named right after it, or else the subject of the nearest verb of speech."""
        text, after = self._text, range(words.stop + 1, words.stop + LONGEST_SUBJECT)
        has_comma = "," in text.words[words.stop - 1 : words.stop + 2 : 2]
        soon = text.words[after.start : after.start + 4]
        is_asked = text.words[words[-1]] in "?!" and not text.language.quoting_verbs.isdisjoint(
            soon
        )
        is_tagged = (has_comma or is_asked) and after.start not in self._paragraphs
        if is_tagged and self._opens_sentence(words):
            relaying = [
                w
                for w in after
                if text.words[w : w + 1] and text.words[w] in text.language.quoting_of
            ]
            first = self._first(range(relaying[0] + 1, after.stop) if relaying else after)
            if first is not None:
                return self._with_name(first)
        opening, closing = (self._reports[text.sentence_of[word]] for word in (words[0], words[-1]))
        before = [speaker for verb, speaker in opening if verb < words[0]]
        later = (speaker for verb, speaker in closing if verb > words[-1])
        return before[-1] if before else next(later, None)

    def in_sentence(self, sentence: int) -> int | None:
        return next((speaker for _, speaker in self._reports[sentence]), None)

    def is_sentence(self, words: range) -> bool:
        ending = self._text.words[words[-1] : words[-1] + 3]
        return self._opens_sentence(words) and not {".", "?", "!"}.isdisjoint(ending)

    def _opens_sentence(self, words: range) -> bool:
        sentence_of = self._text.sentence_of
        return words[0] < 2 or sentence_of[words[0] - 2] != sentence_of[words[0]]

    def _find_reports(self) -> Iterator[tuple[int, int]]:
        """Each verb of speech outside the quotations, with who speaks."""
        text, language = self._text, self._text.language
        for place, (word, head) in enumerate(zip(text.words, text.starts, strict=True)):
            event = self._traits[self._events[head]] if head in self._events else None
            is_known, speaker = word in language.quoting_verbs, None
            before = text.words[max(place - 2, 0) : place]
            is_inverted = is_known and before[1:] == ['"'] and before[0] in ",?!"
            if is_inverted or tuple(text.words[place : place + 2]) in language.source_phrases:
                speaker = self._first(range(place + 1, place + LONGEST_SUBJECT))
            elif is_known or (event and event.type == "reporting"):
                speaker = self._subject(head)
                if speaker is None and is_known:
                    speaker = self._first(range(max(place - 1, 0), place))
            is_denied = not language.negations.isdisjoint(before)
            if speaker is not None and head not in self._quoted and not is_denied:
                yield place, speaker

    def _first(self, words: range) -> int | None:
        """The first entity there. A pronoun before it that is no mention is the speaker instead."""
        inside = slice(words.start, words.stop)
        for word, head in zip(self._text.words[inside], self._text.starts[inside], strict=True):
            if head in self._agents or word in self._text.language.subject_pronouns:
                return self._agents.get(head)
        return None

    def _subject(self, head: int | None) -> int | None:
        for _ in range(MOST_STEPS):
            number = None if head is None else self._events.get(head)
            verb = None if number is None else self._traits[number]
            if verb and verb.agent is not None and verb.agent in self._agents:
                return self._agents[verb.agent]
            if head in self._subjects or not verb or verb.form == "noun":
                break
            head = verb.governor
        return None if head is None else self._subjects.get(head)

    def _with_name(self, number: int) -> int:
        """In "spokeswoman Ann Lee said" and "a spokeswoman, Ann Lee, said", Ann Lee speaks."""
        role, starts = self._traits[number], self._text.starts
        if role.form != "noun" or role.type != "person":
            return number
        place = bisect_left(starts, role.head)
        for head in starts[max(place - LONGEST_SUBJECT, 0) : place + LONGEST_SUBJECT]:
            if head in self._agents and (name := self._traits[self._agents[head]]).is_personal_name:
                is_tied = role.head == name.governor or role.governor == name.head
                is_apposed = is_tied and "apposition" in (name.role, role.role)
                if is_apposed or name.core_start in starts[place + 1 : place + 2]:
                    return self._agents[head]
        return number
