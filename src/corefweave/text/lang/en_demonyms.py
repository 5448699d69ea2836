"""The adjectives that English makes of the names of countries and continents."""

import re
from functools import cache

from countryinfo import all_countries

# What countryinfo lacks, or spells in a rarer way.
_MORE = {
    "Africa": "African",
    "Argentina": "Argentine,Argentinian",
    "Asia": "Asian",
    "Ecuador": "Ecuadorian",
    "England": "English",
    "Europe": "European",
    "Iceland": "Icelandic",
    "Kazakhstan": "Kazakh",
    "Korea": "Korean",
    "Kosovo": "Kosovar",
    "Kyrgyzstan": "Kyrgyz",
    "Palestine": "Palestinian",
    "Philippines": "Philippine",
    "Saudi Arabia": "Saudi",
    "Scotland": "Scottish",
    "Slovenia": "Slovenian",
    "Soviet Union": "Soviet",
    "Tajikistan": "Tajik",
    "Uzbekistan": "Uzbek",
    "Wales": "Welsh",
}


@cache
def demonyms() -> dict[tuple[str, ...], str]:
    """The place that each stands for. Of several, that is the one with the most people."""
    countries = sorted((c.info() for c in all_countries()), key=lambda c: c.get("population") or 0)
    listed = [*((c["name"], c.get("demonym") or "") for c in countries), *_MORE.items()]
    return {
        tuple(demonym.split()): place
        for place, spellings in listed
        for demonym in re.split("[,/]", spellings)
        if demonym and (demonym not in (place, *place.split()) or place in _MORE)
    }
