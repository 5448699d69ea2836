"""Telling apart the places and the institutions that share a name."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence

from corefweave.components.groups import grouped
from corefweave.components.names.aliases import Aliases
from corefweave.components.names.gazetteer import Gazetteer
from corefweave.components.names.profiles import Profile
from corefweave.components.names.scorer import NameScorer
from corefweave.components.names.toponyms import Geography
from corefweave.components.names.uses import Use


class Senses:
    """With no evidence against it, a name is one entity. The gazetteer tells two towns apart, and
    their countries tell two parliaments or two parties apart."""

    def __init__(
        self,
        uses: Sequence[Use],
        aliases: Aliases,
        geography: Geography,
        gazetteer: Gazetteer,
        scorer: NameScorer,
    ) -> None:
        self._aliases, self._geography = aliases, geography
        self._gazetteer, self._scorer = gazetteer, scorer
        self._places = {aliases[use.name]: sense for use, sense in geography.senses.items()}
        self._national = {
            key: aliases[use.name]
            for use in uses
            if use.language.is_party(use.name) or use.language.is_national(use.name)
            for key in (aliases[use.name], use.language.member_key(use.name))
        }
        self._institutions: dict[Use, Hashable] = {}
        given: dict[Use, int | None] = {}
        for use in (use for use in uses if use not in geography.senses):
            if found := self._institution(use):
                self._institutions[use], given[use] = found
        self.countries: dict[Use, int | None] = {}  # of each of those
        for group in grouped(given, self._institutions.__getitem__).values():
            self.countries |= self._countries({use: given[use] for use in group})

    def __call__(self, use: Use) -> Hashable:
        """The same for the uses of one entity."""
        name = self._aliases[use.name]
        by_alias = self._places.get(name) if use.type == "place" else None
        if (sense := self._geography.senses.get(use, by_alias)) is not None:
            return int(self._gazetteer.places[sense])
        if use in self._institutions:
            return self._institutions[use], self.countries[use]
        if all(map(use.language.is_common_name, self._aliases.wordings(name))):
            return name, "story", use.story  # "the City Council", "the Bank"
        return name

    def _institution(self, use: Use) -> tuple[Hashable, int | None] | None:
        """If many countries have one: its name without a country, and the one that it is given."""
        country, rest = self._gazetteer.without_country(use.name)
        rest = use.language.without_small_ends(rest)
        keys = [self._aliases[rest], self._aliases[use.name]]
        keys += [use.language.member_key(rest)] * (country is not None)  # "the German Greens"
        known = (self._national[key] for key in keys if key in self._national)
        name = next(known, rest if use.language.is_national(rest) else None)
        if name and country is None:
            country = self._gazetteer.country_of(use.preceded_by)
        return (use.language.spelling_key(name), country) if name else None

    def _countries(self, given: Mapping[Use, int | None]) -> dict[Use, int | None]:
        """A use that is given none has the name's usual country. It has its document's own only if
        that names no place in the usual one, and has little in common with those that do."""
        homes, named = self._geography.homes, self._geography.countries
        open_uses = [use for use, country in given.items() if country is None]
        votes = Counter(country for country in given.values() if country is not None)
        for use in open_uses:
            votes.update(named.get(use.document, ()))
            votes.update([homes[use.document]] if use.document in homes else ())
        usual = max(sorted(votes), key=votes.__getitem__, default=None)
        countries = dict(given) | dict.fromkeys(open_uses, usual)
        abroad = {
            use
            for use in open_uses
            if homes.get(use.document, usual) != usual and usual not in named[use.document]
        }
        if abroad:
            at_home = [use for use in given if countries[use] == usual and use not in abroad]
            others = [(Profile(at_home), "loose")] if at_home else []
            for use in abroad:
                if not self._scorer.same_entity(Profile([use]), others):
                    countries[use] = homes[use.document]
        return countries
