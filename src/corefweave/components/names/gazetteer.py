"""A table of countries, regions and towns, under each of their names."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from corefweave.storage.tables import read_arrow
from corefweave.text.names import Words

FILE = "gazetteer.parquet"
LEVELS = COUNTRY, REGION, COUNTY, TOWN, CAPITAL = range(5)
LONGEST_TERRITORY = 4  # words
COLUMNS = {
    "name": pa.string(),  # its folded words, joined by spaces
    "is_alias": pa.bool_(),
    "place": pa.int32(),  # the same in each of a place's rows
    "level": pa.int8(),
    "country": pa.string(),  # such as US
    "region": pa.string(),  # such as US-TX, or the country's code if the region is not known
    "population": pa.int32(),
    "fame": pa.int16(),  # how many names GeoNames has for it
    "label": pa.string(),  # of a country or a region
    "wikidata": pa.string(),  # of a country
}


class Country(NamedTuple):
    label: str
    wikidata: str | None


class Gazetteer:
    """A sense of a name is a row of the table. The arrays have a value for each."""

    def __init__(self, folder: Path) -> None:
        table = read_arrow(folder / FILE)
        self.is_alias, self.places, self.levels, self.populations, self.fames = (
            table[name].to_numpy() for name in ("is_alias", "place", "level", "population", "fame")
        )
        self.countries, self.regions = (
            table[name].combine_chunks().dictionary_encode().indices.to_numpy()
            for name in ("country", "region")
        )
        self._senses: dict[str, list[int]] = defaultdict(list)
        for row, name in enumerate(table["name"].to_pylist()):
            self._senses[name].append(row)
        self.country_list: dict[int, Country] = {}
        self._region_labels: dict[int, str] = {}
        for row in np.flatnonzero((self.levels <= REGION) & ~self.is_alias).tolist():
            label, wikidata = (table[name][row].as_py() for name in ("label", "wikidata"))
            if self.levels[row] == COUNTRY:
                self.country_list[int(self.countries[row])] = Country(label, wikidata)
            elif table["region"][row] != table["country"][row]:
                self._region_labels[int(self.regions[row])] = label

    def senses(self, name: Words, followed_by: Words = ()) -> list[int]:
        """Only those in Texas, if the name is "Paris Texas" or is followed by "Texas"."""
        found = self._named(name)
        readings = [(name, followed_by)] if found else [(name[:n], name[n:]) for n in (1, 2, 3)]
        for short, rest in readings:
            around = [sense for sense in self._named(rest) if self.levels[sense] <= REGION]
            if inside := [s for s in self._named(short) if any(self._is_in(s, a) for a in around)]:
                return inside
        return found

    def level(self, name: Words) -> int | None:
        """That of the largest kind of place whose usual name it is."""
        return min(
            (self.levels[s] for s in self._named(name) if not self.is_alias[s]), default=None
        )

    def is_territory(self, name: Words) -> bool:
        """Whether a country or a region has that name, among others."""
        return any(self.levels[sense] <= REGION for sense in self._named(name))

    def country_of(self, name: Words) -> int | None:
        """The country that these words name, or are the adjective of."""
        senses = (sense for sense in self._named(name) if self.levels[sense] == COUNTRY)
        return next((int(self.countries[sense]) for sense in senses), None)

    def without_country(self, name: Words) -> tuple[int | None, Words]:
        """The country that a name begins or ends with, and the rest: "US Congress"."""
        for size in range(min(LONGEST_TERRITORY, len(name) - 1), 0, -1):
            for part, rest in ((name[:size], name[size:]), (name[-size:], name[:-size])):
                if (country := self.country_of(part)) is not None:
                    return country, rest
        return None, name

    def surroundings(self, sense: int) -> str | None:
        """The name of its region, or else of its country."""
        country = self.country_list.get(int(self.countries[sense]))
        region = self._region_labels.get(int(self.regions[sense]))
        if self.levels[sense] == COUNTRY:
            return None
        return region if region and self.levels[sense] > REGION else country and country.label

    def _named(self, name: Words) -> list[int]:
        return self._senses.get(" ".join(name), [])

    def _is_in(self, sense: int, around: int) -> bool:
        if self.levels[sense] <= self.levels[around]:
            return False
        # A region whose towns are not known counts as its whole country.
        areas = self.regions if self.regions[around] in self._region_labels else self.countries
        return bool(areas[sense] == areas[around])
