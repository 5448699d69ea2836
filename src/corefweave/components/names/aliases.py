"""Which wordings of organizations, places and things are one, by form and by documents."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import combinations

from scipy.cluster.hierarchy import DisjointSet

from corefweave.components.entities import Entity
from corefweave.components.groups import grouped
from corefweave.components.names.gazetteer import REGION, Gazetteer
from corefweave.components.names.uses import Use
from corefweave.text.lang import Language
from corefweave.text.names import Words

MOST_NAMES = 6  # of one entity, that are compared
LEAST_AGREEMENT = 0.5  # of the documents that have a name and its short form, those that link them
LEAST_UNLIKE_AGREEMENT = 0.3  # a reader often misses that two unlike names are one
LEAST_SHARE = 0.1  # of the documents with the rarer name, so that no slip joins two large chains
LEAST_FOR_ACRONYM = 0.05  # of the documents that have one, those that spell it out
LEAST_MAJORITY = 0.75  # among the long names that a short one stands for
ESTABLISHED = 3  # documents


class Witnesses:
    """How many documents have each wording, and take two wordings for one entity."""

    def __init__(self, entities: Sequence[Entity], stated: Container[int]) -> None:
        """`stated` has the mentions that a text gives as another name: "known as Big Rust"."""
        self.documents: dict[Words, set[int]] = defaultdict(set)
        self.together: Counter[tuple[Words, Words]] = Counter()  # the shorter first
        self.said: Counter[tuple[Words, Words]] = Counter()  # of those, that say so
        for entity in entities:
            for name in entity.names:
                self.documents[name].add(entity.document)
            self.together.update(pairs := list(name_pairs(entity)))
            if any(mention in stated for mention in entity.mentions):
                self.said.update(pairs)

    def in_both(self, one: Words, other: Words) -> int:
        return len(self.documents[one] & self.documents[other])


def name_pairs(entity: Entity) -> Iterator[tuple[Words, Words]]:
    names = (name for name, _ in entity.names.most_common(MOST_NAMES))
    return combinations(sorted(names, key=lambda name: (len(name), name)), 2)


class Aliases:
    """Sets of wordings. A short one that may mean several longer ones is in none of their sets."""

    def __init__(
        self, uses: Sequence[Use], witnesses: Witnesses, gazetteer: Gazetteer, language: Language
    ) -> None:
        self._witnesses, self._gazetteer, self._language = witnesses, gazetteer, language
        votes = Counter((name, use.type) for use in uses for name in use.entity.names)
        self._types = dict(vote for vote, _ in reversed(votes.most_common()))
        self._leading = Counter(use.name for use in uses)
        self._sets = DisjointSet(sorted(self._types))
        self.meanings: dict[Words, list[Words]] = {}  # of the short ones that are left open
        self._join_by_form(uses)
        self._join_by_witnesses()

    def __getitem__(self, name: Words) -> Words:
        """One wording that stands for the whole set."""
        return self._sets[name] if name in self._types else name

    def wordings(self, name: Words) -> set[Words]:
        return self._sets.subset(name) if name in self._sets else {name}

    def are_two(self, short: Words, long: Words) -> bool:
        """Whether the collection knows better than a document that takes them for one."""
        witnesses = self._witnesses
        if self[short] == self[long] or (short, long) in witnesses.said:
            return False
        if min(len(witnesses.documents[name]) for name in (short, long)) < ESTABLISHED:
            return False
        if not self._language.are_related(short, long):
            return not any(map(self._language.is_common_name, (short, long)))
        if self._is_whole(short) and not self._language.abbreviates(short, long):
            return True
        if self._language.is_national(short) and long[-len(short) :] == short:
            return not self._gazetteer.is_territory(long[: -len(short)])  # "the Ohio House"
        both = witnesses.in_both(short, long)
        return both > ESTABLISHED and witnesses.together[short, long] < LEAST_AGREEMENT * both

    def _is_whole(self, name: Words) -> bool:
        """Whether it mostly stands without a longer one, as "Democrats" does and "Times" not."""
        return self._leading[name] > len(self._witnesses.documents[name]) / 2

    def _join_by_form(self, uses: Sequence[Use]) -> None:
        language, names = self._language, sorted(self._types)
        groups = list(grouped(names, language.spelling_key).values())
        modifiers, capitals = Counter[Words](), Counter[Words]()  # +1 for each such use, else -1
        for use in uses:
            for traits in map(use.surroundings.traits.__getitem__, use.entity.mentions):
                modifiers[traits.name] += 1 if traits.role == "modifier" else -1
                capitals[traits.name] += 1 if traits.is_acronym else -1
        # "The Green Party" and "the Greens", "the Tories" and "a Tory plan", but not the Times.
        plain = (
            name
            for name in names
            if self._types[name] != "place"
            and (capitals[name] < 0 or name[0] in language.party_nicknames)
        )
        members = grouped(plain, language.member_key)
        groups += [
            group
            for key, group in members.items()
            if any(map(language.is_party, group))
            or modifiers[key] > 0
            or key[-1] in language.party_nicknames.values()
        ]
        for group in (*groups, *self._with_and_without_country()):
            for name in group[1:]:
                self._sets.merge(group[0], name)

    def _with_and_without_country(self) -> Iterator[list[Words]]:
        """ "The US Federal Reserve" and "the Federal Reserve", if no other country has one."""
        found: dict[Words, dict[Words, int]] = defaultdict(dict)
        for name in sorted(name for name, kind in self._types.items() if kind == "organization"):
            country, rest = self._gazetteer.without_country(name)
            if country is not None and len(rest) > 1 and not self._language.is_national(rest):
                found[rest][name] = country
        for rest, countries in found.items():
            if len(set(countries.values())) == 1:
                yield (
                    [*countries, rest] if self._types.get(rest) == "organization" else [*countries]
                )

    def _join_by_witnesses(self) -> None:
        language, witnesses = self._language, self._witnesses
        longer: dict[Words, Counter[Words]] = defaultdict(Counter)
        unlike: Counter[tuple[Words, Words]] = Counter()
        for (short, long), count in sorted(witnesses.together.items()):
            if not self._may_join(short, long):
                continue
            agreement = count / witnesses.in_both(short, long)
            if language.is_short_for(short, long):
                if agreement >= LEAST_AGREEMENT and self._may_stand_for(short, long):
                    longer[short][long] = count
            elif not any(map(language.is_common_name, (short, long))):
                # A reader confuses "Bank of England" with "Bank of Scotland", and often.
                is_sibling = bool({*short} & {*long} - language.small_words)
                least = LEAST_MAJORITY if is_sibling else LEAST_UNLIKE_AGREEMENT
                if (short, long) in witnesses.said or (count > 1 and agreement >= least):
                    unlike[short, long] = count
        for short, counts in sorted(longer.items(), key=lambda item: -len(item[0])):
            self._join_short(short, counts)
        for pair, count in unlike.most_common():
            self._join_if_enough(*pair, count)

    def _join_short(self, short: Words, counts: Counter[Words]) -> None:
        """With the longer names that documents have given it."""
        language, documents = self._language, self._witnesses.documents
        if self._is_whole(short) and len(documents[short]) >= ESTABLISHED:
            # "Apple Computer" is Apple, and so is a stray "new Apple". "BT Retail" is not BT.
            for long in [long for long in counts if not self._spells_out(short, long)]:
                count = counts.pop(long)
                adds_its_kind = long[:-1] == short and language.ends_a_body(long[-1])
                if len(documents[long]) < ESTABLISHED or adds_its_kind:
                    self._join_if_enough(short, long, count)
        if not counts:
            return
        best = max(counts, key=counts.__getitem__)
        count = sum(
            counts[n] for n in counts if self[n] == self[best] or language.are_related(n, best)
        )
        if count < LEAST_MAJORITY * counts.total():
            is_joined = False
        elif not language.abbreviates(short, best):
            is_joined = self._join_if_enough(short, best, count)
        else:
            is_joined = count >= LEAST_FOR_ACRONYM * len(documents[short])
            if is_joined:
                self._sets.merge(short, best)
        if not is_joined:
            self.meanings[short] = list(counts)

    def _join_if_enough(self, one: Words, other: Words, witnesses: int) -> bool:
        documents = self._witnesses.documents
        sizes = (max(len(documents[n]) for n in self.wordings(name)) for name in (one, other))
        if is_enough := witnesses >= LEAST_SHARE * min(sizes):
            self._sets.merge(one, other)
        return is_enough

    def _may_stand_for(self, short: Words, long: Words) -> bool:
        """ "The House" is the House of Representatives everywhere, but "the Bank" is any bank."""
        language = self._language
        is_national = language.is_national(short) and self._spells_out(short, long)
        return is_national or not language.is_common_name(short)

    def _spells_out(self, short: Words, long: Words) -> bool:
        language, size = self._language, len(short)
        goes_on = long[:size] == short and long[size] == language.name_of
        return goes_on or language.abbreviates(short, long)

    def _may_join(self, short: Words, long: Words) -> bool:
        """The gazetteer knows a country's names better than any reader."""
        levels = (self._gazetteer.level(name) for name in (short, long))
        if any(level is not None and level <= REGION for level in levels):
            return False
        kinds = {self._types.get(short), self._types.get(long)}
        is_said = (short, long) in self._witnesses.said or self._language.abbreviates(short, long)
        return None not in kinds and (is_said or len(kinds) == 1 or "place" not in kinds)
