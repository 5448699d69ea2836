"""From the scores of pairs to a document's chains. A link must suit the whole of both chains."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from scipy.special import expit

from corefweave.components.entities import Entity, Traits
from corefweave.components.links import STATED, ReasonedLink
from corefweave.components.names.in_document import link_in_document
from corefweave.components.within.head_ranker.document_words import DocumentWords
from corefweave.components.within.head_ranker.genders import weigh_genders
from corefweave.components.within.head_ranker.mentions import Found
from corefweave.components.within.head_ranker.reading import Reading
from corefweave.text.names import Alike, Words, are_spelt_alike, is_within

THRESHOLD = 0.25
LEAST_FOR_OTHER_NAME = 0.7  # between two names that look nothing alike: "Tories", "Conservatives"
LEAST_FOR_SECOND_TRY = 0.1  # for a pronoun whose likeliest antecedent was refused
MOST_NAMES = 8  # of a chain, that are compared
PARTS_WITHIN = 1  # sentences before a plural pronoun


class _Chain:
    def __init__(self, number: int, traits: Traits) -> None:
        self.mentions = [number]
        self.genders = {traits.gender} - {None}
        self.has_plural_pronoun = traits.form == "pronoun" and traits.plural
        # "That" stands for what was said, and hardly ever for something with a name.
        is_bare = traits.form == "pronoun" and not (traits.gender or traits.plural)
        self.has_demonstrative = is_bare and traits.type in ("thing", "event")
        self.people: dict[Words, int] = {traits.name: number} if traits.is_personal_name else {}
        is_other = traits.name and not traits.is_personal_name
        self.others: dict[Words, int] = {traits.name: number} if is_other else {}

    @property
    def is_one_person(self) -> bool:
        return bool(self.genders - {"neuter"}) or any(len(name) > 1 for name in self.people)

    def take_in(self, other: "_Chain") -> None:
        self.mentions += other.mentions
        self.genders |= other.genders
        self.has_plural_pronoun |= other.has_plural_pronoun
        self.has_demonstrative |= other.has_demonstrative
        self.people = dict([*(self.people | other.people).items()][:MOST_NAMES])
        self.others = dict([*(self.others | other.others).items()][:MOST_NAMES])


class DocumentChains:
    """Of the `entities`, which are in the order of their heads. Links number them in that order."""

    def __init__(
        self,
        text: DocumentWords,
        entities: Sequence[Found],
        reading: Reading,
        threshold: float | None,
        by_rule: Sequence[ReasonedLink],
    ) -> None:
        self._entities, self._language = entities, text.language
        self._traits = [found.traits for found in entities]
        self._chain_of = [_Chain(number, traits) for number, traits in enumerate(self._traits)]
        numbers = {found.row: number for number, found in enumerate(entities)}
        scores = {
            (numbers[first], numbers[second]): score
            for (first, second), score in zip(
                reading.pairs.tolist(), expit(reading.pair_logits).tolist(), strict=True
            )
            if first in numbers and second in numbers
        }
        self._scores = weigh_genders(text, entities, scores)
        stated = [[self._traits[n].name for n in s[:2]] for s in by_rule if s.reason == STATED]
        self._aliases = {name: pair for pair in stated if all(pair) for name in pair}
        self.links: list[ReasonedLink] = []
        self._follow(by_rule)
        self._link_pairs(threshold or THRESHOLD, threshold or LEAST_FOR_SECOND_TRY)
        self._follow(link_in_document(self.entities(), text.language, self._may_be_one_person))

    def _follow(self, links: Iterable[ReasonedLink]) -> None:
        for link in links:
            if not self._clash(link.first, link.second):
                self._join(link)

    def entities(self) -> list[Entity]:
        chains = {id(chain): chain for chain in self._chain_of}.values()
        return [Entity(sorted(chain.mentions), self._traits) for chain in chains]

    def includes(self) -> Iterator[tuple[int, int]]:
        """A mention of a whole and one of a part: of a coordination that is mentioned again, and
        of a plural pronoun without an antecedent, if just two people are mentioned before it."""
        for entity in self.entities():
            described = [self._traits[number] for number in entity.mentions]
            whole, is_pronouns = entity.mentions[0], all(t.form == "pronoun" for t in described)
            joined = [n for n in entity.mentions if self._traits[n].form == "coordination"]
            parts: Sequence[int] = ()
            if joined and len(described) > 1:
                parts = self._conjuncts(joined[0])
            elif (
                is_pronouns
                and described[0].plural
                and described[0].type in ("person", "organization")
            ):
                parts = self._two_before(whole)
            chains = {id(self._chain_of[n]): n for n in parts if n not in entity.mentions}
            yield from ((whole, part) for part in chains.values() if len(chains) > 1)

    def _link_pairs(self, threshold: float, least: float) -> None:
        """Best first. A pronoun must refer to something, so its chances are added up."""
        odds: dict[int, float] = defaultdict(float)
        for (_, second), score in self._scores.items():
            odds[second] += score / max(1 - score, 1e-6)
        settled = {link.second for link in self.links}
        quoted = set(settled)  # "I" has its speaker, and is nobody else's antecedent
        for (first, second), score in sorted(self._scores.items(), key=lambda item: -item[1]):
            if score < least:
                break
            is_hopeful = (
                self._traits[second].form == "pronoun"
                and odds[second] / (1 + odds[second]) > threshold
            )
            if (
                second in settled
                or (first in quoted and self._traits[second].form != "pronoun")
                or not (score > threshold or is_hopeful)
            ):
                continue
            if self._chain_of[first] is self._chain_of[second]:
                settled.add(second)
            elif not self._clash(first, second) and self._suit_by_name(first, second):
                self._join(ReasonedLink(first, second, score, "antecedent"))
                settled.add(second)

    def _clash(self, first: int, second: int) -> bool:
        one, other = self._chain_of[first], self._chain_of[second]
        if one is other or len(one.genders | other.genders) > 1:
            return True
        if any(
            (a.has_plural_pronoun and b.is_one_person)
            or (a.has_demonstrative and (b.people or b.others))
            for a, b in ((one, other), (other, one))
        ):
            return True
        if any(
            self._are_two_places(m, n) for m in one.others.values() for n in other.others.values()
        ):
            return True
        return not all(
            self._may_be_one_person(a, b, are_spelt_alike)
            for a in one.people
            for b in other.people
            if len(a) + len(b) > 2 or not self._have_one_bearer(a, b, one, other)
        )

    def _may_be_one_person(self, one: Words, other: Words, alike: Alike = str.__eq__) -> bool:
        """One text may have "Jr" and another not, but no text has both for one man."""
        if self._language.differ_in_generation(one, other):
            return False
        return any(
            self._language.may_be_one_person(a, b, alike)
            for a in self._aliases.get(one, [one])
            for b in self._aliases.get(other, [other])
        )

    def _have_one_bearer(self, a: Words, b: Words, *chains: _Chain) -> bool:
        """Whether "Tom" and "Cruise" are both parts of a full name in the chains."""
        return any({*a, *b} <= set(name) for chain in chains for name in chain.people)

    def _suit_by_name(self, first: int, second: int) -> bool:
        one, other = self._chain_of[first], self._chain_of[second]
        names = [*product((one.others | one.people).items(), (other.others | other.people).items())]
        if not names or any(self._language.are_related(a, b) for (a, _), (b, _) in names):
            return True
        return max(self._score(m, n) for (_, m), (_, n) in names) > LEAST_FOR_OTHER_NAME

    def _are_two_places(self, first: int, second: int) -> bool:
        """Or a place, and an organization that is named after it: "Automotive News Europe"."""
        short, long = sorted((self._traits[first], self._traits[second]), key=lambda t: len(t.name))
        if short.type != "place" or self._language.may_be_one_place(short.name, long.name):
            return False
        return long.type == "place" or is_within(short.name, long.name)

    def _score(self, one: int, other: int) -> float:
        return self._scores.get((min(one, other), max(one, other)), 0.0)

    def _join(self, link: ReasonedLink) -> None:
        small, large = sorted(
            (self._chain_of[link.first], self._chain_of[link.second]), key=lambda c: len(c.mentions)
        )
        large.take_in(small)
        for mention in small.mentions:
            self._chain_of[mention] = large
        self.links.append(link)

    def _conjuncts(self, whole: int) -> list[int]:
        start, end = self._entities[whole].span
        near = range(max(whole - 8, 0), min(whole + 8, len(self._entities)))
        inside = {self._traits[n].head: n for n in near if start <= self._traits[n].head < end}
        later = [n for n in inside.values() if self._traits[n].role == "conjunct" and n != whole]
        return [*{inside[g] for n in later if (g := self._traits[n].governor) in inside}, *later]

    def _two_before(self, pronoun: int) -> list[int]:
        sentence, people = self._entities[pronoun].sentence, dict[int, int]()
        for number in range(pronoun - 1, -1, -1):
            traits, chain = self._traits[number], self._chain_of[number]
            if self._entities[number].sentence < sentence - PARTS_WITHIN:
                break
            is_party = traits.type == self._traits[pronoun].type and not traits.plural
            if is_party and traits.role not in ("modifier", "complement"):
                people.setdefault(id(chain), number)
        return list(people.values()) if len(people) == 2 else []
