"""Giving the people and bodies of a training text other names, so that none is learnt by heart."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from corefweave.components.within.head_ranker.examples import CHAIN, TAG_COLUMNS, Example
from corefweave.components.within.head_ranker.labels import TAGS, UNKNOWN
from corefweave.components.within.head_ranker.windows import Sentences
from corefweave.text.lang import Language

RARE = 5  # texts; a name that more have, such as a country's, says something of its bearer


class Renamer:
    """It draws on the names of the examples, and keeps the gender that their pronouns show."""

    def __init__(self, examples: Sequence[Example], language: Language) -> None:
        self._counts = Counter(
            word for example in examples for word in {w for s in example.sentences for w in s}
        )
        genders: dict[str, Counter[str]] = defaultdict(Counter)
        surnames = set()
        for given, surname, gender in (
            p for example in examples for p in _people(example, language)
        ):
            if self._is_name(given) and self._is_name(surname) and not language.is_title(given):
                surnames.add(surname)
                genders[given].update([gender] if gender else [])
        self._gender_of = {
            name: next(iter(seen)) for name, seen in genders.items() if len(seen) == 1
        }
        self._given: dict[str, list[str]] = defaultdict(list)
        for name, gender in sorted(self._gender_of.items()):
            self._given[gender].append(name)
        self._surnames = sorted(surnames)

    def __call__(self, sentences: Sentences, rng: np.random.Generator) -> Sentences:
        if not self._surnames:
            return sentences

        def draw(names: Sequence[str]) -> str:
            return names[int(rng.integers(len(names)))]

        def invent(stem: str) -> str:
            return stem[: rng.integers(3, 6)] + draw(self._surnames)[-rng.integers(2, 6) :].lower()

        new: dict[str, str] = {}
        for words in sentences:
            for previous, word in zip(["", *words], words, strict=False):
                if word in new or not self._is_name(word):
                    continue
                if previous in self._gender_of:
                    surname = draw(self._surnames)
                    new[word] = surname if rng.random() < 0.6 else invent(surname)
                elif word in self._gender_of:
                    new[word] = draw(self._given[self._gender_of[word]])
                elif self._counts[word] <= RARE:
                    # Before another name it may be a given name, whose gender is not known here.
                    new[word] = invent(word) if rng.random() < 0.3 else word
        return [tuple(new.get(word, word) for word in words) for words in sentences]

    def _is_name(self, word: str) -> bool:
        is_capitalised = len(word) > 2 and word.isalpha() and word.istitle()
        return is_capitalised and self._counts[word] > 5 * self._counts[word.lower()]


def _people(example: Example, language: Language) -> Iterator[tuple[str, str, str | None]]:
    """The last two words of each mention of a person, and the gender of its chain."""
    words = [word for sentence in example.sentences for word in sentence]
    chains, types = example.labels[:, CHAIN], example.labels[:, TAG_COLUMNS.start]
    genders = {
        chains[head]: pronoun.gender
        for head in np.flatnonzero(chains != UNKNOWN)
        if (pronoun := language.pronouns.get(words[head].lower())) and pronoun.gender
    }
    for head in np.flatnonzero(types == TAGS["type"].index("person")).tolist():
        gender = genders.get(chains[head])
        yield words[max(head - 1, 0)], words[head], gender if gender != "neuter" else None
