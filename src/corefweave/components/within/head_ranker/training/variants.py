"""Variants of a training text, which show what news often has and the corpora seldom label."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from corefweave.components.within.head_ranker.training import lexicon
from corefweave.components.within.head_ranker.training.edits import Edit, edited
from corefweave.components.within.head_ranker.training.examples import CHAIN, Example, Name
from corefweave.components.within.head_ranker.training.renaming import Renamer, draw, sample
from corefweave.text.lang import Language

LONGEST_HEADLINE = 16  # words
MOST_OFFICES, UNNAMED_SHARE = 3, 0.4
HEAD_ALONE = slice(-1, None)  # as the core of a phrase


class Text:
    """An example with what a variant asks of its words."""

    def __init__(self, example: Example, language: Language) -> None:
        self.example, self.language = example, language
        self.words, self.starts, self.names = example.words, example.starts, example.names()

    def sentence(self, place: int) -> int:
        return bisect_right(self.starts, place) - 1

    def before(self, place: int) -> str:
        """The word before, in the same sentence."""
        return "" if place in self.starts else self.words[place - 1]

    def after(self, name: Name) -> list[str]:
        return self.words[name.stop : min(name.stop + 2, self.starts[self.sentence(name.head) + 1])]

    def cased(self, words: Sequence[str], place: int) -> list[str]:
        return [words[0] if self.before(place) else words[0].title(), *words[1:]]

    def with_article(self, name: Name) -> int:
        return name.first - (self.before(name.first).lower() in self.language.articles)

    def entities(self, kind: str) -> list[list[Name]]:
        """The names of that type, grouped by their heads' spelling."""
        groups = defaultdict(list)
        for name in self.names:
            if name.type == kind and not name.plural:
                groups[self.words[name.head]].append(name)
        return list(groups.values())

    def people(self) -> list[list[Name]]:
        """Each person once, and no surname that several have."""
        people: dict[int | str, list[Name]] = {}
        for names in self.entities("person"):
            chain = self.example.get(names[0].head, "chain")
            if len({self.words[name.first] for name in names if name.first < name.head}) < 2:
                people.setdefault(self.words[names[0].head] if chain is None else chain, names)
        return list(people.values())

    def office_of(self, name: Name) -> tuple[str, ...] | None:
        """The title before the name, if "the president" could mean nobody else."""
        start = max(name.first - 4, self.starts[self.sentence(name.head)])
        words = tuple(word.lower() for word in self.words[start : name.first])
        title = next((last for last in (words[-2:], words[-1:]) if last in lexicon.OFFICES), None)
        if not title or lexicon.NOT_IN_OFFICE.intersection(words[: -len(title)]):
            return None
        titled = (other for other in self.names if self.before(other.first).lower() == title[-1])
        return title if len({self.words[other.head] for other in titled}) == 1 else None

    def with_descriptions(self, names: Sequence[Name]) -> list[Name]:
        """The names, and the phrases such as "the company" that are in their chain."""
        chain = self.example.get(names[0].head, "chain")
        heads = np.flatnonzero(self.example.labels[:, CHAIN] == chain).tolist()
        nouns = [
            Name(head, head, head + 1, names[0].type, False)
            for head in heads
            if self.example.get(head, "form") == "noun" and self.before(head).lower() == "the"
        ]
        return sorted([*names, *nouns])

    def is_whole_phrase(self, name: Name) -> bool:
        """Whether nothing but an article belongs to it: no title, and no noun that it modifies."""
        before, following = self.before(self.with_article(name)), [*self.after(name), "."][0]
        is_small = before.islower() and not self.language.is_content(before)
        is_open = before in ("", ",", '"', *self.language.speech_verbs) or (
            is_small and before not in ("a", "s", *self.language.pronouns)
        )
        return is_open and (following in ".'" or not self._may_be_noun(following))

    def is_bare(self, name: Name) -> bool:
        return self.is_whole_phrase(name) and self.with_article(name) == name.first

    def is_subject(self, name: Name) -> bool:
        following = [*self.after(name), "."][0]
        is_verb = following in self.language.present_auxiliaries or following in ("has", "says")
        is_governed = self.before(self.with_article(name)) in (*self.language.prepositions, "and")
        return (is_verb or self._is_past(following)) and not is_governed

    def _is_past(self, word: str) -> bool:
        return word == "was" or (word.islower() and self.language.is_past(word))

    def _may_be_noun(self, word: str) -> bool:
        return word in "-(" or (self.language.is_content(word) and not self._is_past(word))


def described(text: Text, rng: np.random.Generator) -> Iterator[Edit]:
    """ "The carmaker Veltrano", which later is sometimes just "the carmaker"."""
    noun = draw(lexicon.TRADES, rng)
    fitting = [
        names
        for names in text.entities("organization")
        if text.is_bare(names[0]) and names[0].stop - names[0].first < 3
    ]
    if fitting and noun[-1] not in map(str.lower, text.words):
        yield from _with_noun(text, draw(fitting, rng), noun, rng)


def offices(text: Text, rng: np.random.Generator) -> Iterator[Edit]:
    """Several people get an office each, so that the nearest is seldom the one meant. Some are
    only ever "the attorney general", and so are none of those who are named."""
    used = set(map(str.lower, text.words))
    vacant = [noun for noun in lexicon.OFFICES if noun[-1] not in used]
    people = text.people()
    # Those who are named again come first, since only they can be meant later.
    holders = sorted(sample(people, len(people), rng), key=lambda names: len(names) == 1)
    for names, noun in zip(holders, sample(vacant, MOST_OFFICES, rng), strict=False):
        is_all = text.words.count(text.words[names[0].head]) == len(names)
        may_vanish = len(people) > 1 and is_all and all(map(text.is_whole_phrase, names))
        bare = [place for place, name in enumerate(names) if text.is_bare(name)]
        if own := text.office_of(names[0]):
            yield from _sometimes_as_noun(text, names[1:], own, rng)
        elif may_vanish and rng.random() < UNNAMED_SHARE:
            yield from (_as_noun(text, name, noun, rng) for name in names)
        elif bare:
            yield from _with_noun(text, names[bare[0] :], noun, rng)


def _with_noun(
    text: Text, names: Sequence[Name], noun: Sequence[str], rng: np.random.Generator
) -> Iterator[Edit]:
    """The noun stands before the first name, and in place of some of the later ones."""
    name, *later = names
    is_title = name.type == "person" and rng.random() < 0.7
    opening = [word.title() for word in noun] if is_title else ["the", *noun][rng.random() < 0.3 :]
    words = text.cased([*opening, *text.words[name.first : name.stop]], name.first)
    yield Edit(
        name.first, name.stop, words, name.head, name.head - name.stop, slice(len(opening), None)
    )
    yield from _sometimes_as_noun(text, later, noun, rng)


def _sometimes_as_noun(
    text: Text, names: Sequence[Name], noun: Sequence[str], rng: np.random.Generator
) -> Iterator[Edit]:
    for name in names:
        if text.is_whole_phrase(name) and rng.random() < 0.6:
            yield _as_noun(text, name, noun, rng)


def _as_noun(text: Text, name: Name, noun: Sequence[str], rng: np.random.Generator) -> Edit:
    if name.type == "person" and rng.random() < 0.3:
        noun = [word.title() for word in noun]
    first = text.with_article(name)
    words = text.cased(["the", *noun], first)
    return Edit(first, name.stop, words, name.head, -1, HEAD_ALONE, {"form": "noun"})


def neuter_pronouns(text: Text, rng: np.random.Generator) -> Iterator[Edit]:
    """An organization that was just the subject goes on as "it". TNE labels no such pronoun."""
    for names in text.entities("organization"):
        for earlier, name in pairwise(text.with_descriptions(names)):
            is_near = text.sentence(name.head) - text.sentence(earlier.head) <= 1
            if not (is_near and text.is_subject(earlier) and text.is_whole_phrase(name)):
                continue
            first, owns = text.with_article(name), text.after(name) == ["'", "s"]
            if (owns or text.is_subject(name)) and rng.random() < 0.8:
                words = text.cased(["its" if owns else "it"], first)
                labels = {"form": "pronoun", "type": "organization", "plural": False}
                yield Edit(first, name.stop + 2 * owns, words, name.head, -1, HEAD_ALONE, labels)


def classes(text: Text, rng: np.random.Generator) -> Iterator[Edit]:
    """ "Officials said" becomes "MPs said": a capital, but no name."""
    example = text.example
    new: dict[str, Sequence[str]] = defaultdict(lambda: draw(lexicon.CLASSES, rng))
    for place, word in enumerate(text.words):
        said = [example.get(place, label) for label in ("type", "form", "plural", "start")]
        if said == ["person", "noun", True, place] and word.endswith("s"):
            yield Edit(place, place + 1, new[word.lower()], place, -1, HEAD_ALONE)


def turns(text: Text, rng: np.random.Generator) -> Iterator[Edit]:
    """A quotation with its speaker becomes a turn of a transcript: "LEE: I agree"."""
    spellings: list[Callable[[str], str]] = [str, str.upper]
    spell = draw(spellings, rng)
    for number, sentence in enumerate(text.example.sentences):
        start, stop = text.starts[number : number + 2]
        marks = [start + place for place, word in enumerate(sentence) if word == '"']
        if len(marks) != 2 or marks[1] - marks[0] < 6 or text.words[marks[0] + 1].islower():
            continue
        outside = {*range(start, marks[0]), *range(marks[1], stop)}
        speakers = [n for n in text.names if n.type == "person" and n.head in outside]
        if len(speakers) == 1 and text.language.speech_verbs & {text.words[n] for n in outside}:
            (name,) = speakers
            label = [*map(spell, text.words[name.first : name.stop]), ":"]
            yield Edit(start, marks[0] + 1, label, name.head, name.head - name.first, slice(-1))
            ending = marks[1] - (text.words[marks[1] - 1] in ",.")
            yield Edit(ending, stop, [] if text.words[ending - 1] in "?!" else ["."])


def with_capitals(example: Example, language: Language, rng: np.random.Generator) -> Example:
    """Its headline, or else a short sentence made into one, is in title case or capitals."""
    short = [n for n, words in enumerate(example.sentences) if 3 < len(words) <= LONGEST_HEADLINE]
    if not short:
        return example
    number, is_upper = short[0] if rng.random() < 0.7 else draw(short, rng), rng.random() < 0.2
    words = example.sentences[number]
    cased = [
        word.upper()
        if is_upper
        else word[0].upper() + word[1:]
        if len(word) > 3 or language.is_content(word)
        else word
        for word in words
    ]
    sentences = [*example.sentences[:number], tuple(cased), *example.sentences[number + 1 :]]
    stop = example.starts[number + 1]
    return edited(
        example._replace(sentences=sentences), [Edit(stop - 1, stop)] * (words[-1] == ".")
    )


_Variant = Callable[[Text, np.random.Generator], Iterator[Edit]]
# Each with the share of the excerpts that it is tried on.
VARIANTS: dict[_Variant, float] = {
    neuter_pronouns: 0.5,
    offices: 0.35,
    described: 0.15,
    classes: 0.15,
}
RENAMED_SHARE, TURNS_SHARE, CAPITALS_SHARE = 0.5, 0.25, 0.25


class Variants:
    """Draws a variant of an example, or leaves it as it is."""

    def __init__(self, examples: Sequence[Example], language: Language) -> None:
        self._language, self._renamer = language, Renamer(examples, language)

    def __call__(self, example: Example, rng: np.random.Generator) -> Example:
        for variant, share in VARIANTS.items():
            if rng.random() < share:
                example = edited(example, variant(Text(example, self._language), rng))
        if rng.random() < RENAMED_SHARE:
            example = self._renamer(example, rng)
        if rng.random() < TURNS_SHARE:
            example = edited(example, turns(Text(example, self._language), rng))
        if rng.random() < CAPITALS_SHARE:
            example = with_capitals(example, self._language, rng)
        return example
