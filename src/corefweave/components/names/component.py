"""Linking the named entities of the whole collection, whatever their stories."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import repeat
from pathlib import Path

from corefweave.components.base import Component, ModelFiles, Runtime
from corefweave.components.entities import Traits, as_columns, named_entities, traits_of
from corefweave.components.groups import grouped
from corefweave.components.links import STATED, reasoned_links
from corefweave.components.names import gazetteer, scorer
from corefweave.components.names.aliases import Aliases, Witnesses
from corefweave.components.names.gazetteer import COUNTRY, Gazetteer
from corefweave.components.names.non_names import reread_names
from corefweave.components.names.people import link_people
from corefweave.components.names.profiles import Profile
from corefweave.components.names.scorer import NameScorer, NameWeights
from corefweave.components.names.senses import Senses
from corefweave.components.names.short_names import with_short_names
from corefweave.components.names.toponyms import Geography, ToponymModel
from corefweave.components.names.types import NameTypes
from corefweave.components.names.untangling import wrong_links
from corefweave.components.names.uses import Surroundings, Use
from corefweave.components.state import State
from corefweave.config import Effort
from corefweave.storage.columns import Column, Rows
from corefweave.storage.files import read_json

FILES = scorer.FILE, gazetteer.FILE
REREAD = "name", "form", "core_start", "core_end"  # the traits that the collection may correct
PACKAGED = Path(__file__).parents[2] / "models" / "news"


class NameLinker(Component):
    """Links the uses of names. Its weights suit any reader, so a model that has none for it, such
    as the Russian one, takes the packaged ones."""

    unit = "collection"
    needs = ("mentions", "links", "subtopic", *Traits._fields)
    adds = (
        "links",
        "named",
        "is_person",
        *REREAD,
        "type",
        "wikidata",
        "whereabouts",
        "country",
        "date",
    )

    def __init__(self, files: ModelFiles, effort: Effort) -> None:
        folder = files.folder if (files.folder / scorer.FILE).is_file() else PACKAGED
        self._weights = ModelFiles(folder, read_json(folder / scorer.FILE)).read(
            "weights", NameWeights
        )
        self._gazetteer = Gazetteer(folder)
        self._toponyms = ToponymModel(self._gazetteer, self._weights.toponyms)

    def __call__(self, state: State, runtime: Runtime) -> State:
        language = state.collection.language
        columns = as_columns(reread_names(state, self._gazetteer))
        traits = Rows(Traits, *columns.values()).to_read()
        surroundings, uses = read_uses(state, traits, self._gazetteer)
        stated = state.links["second"][state.links["source"] == STATED]
        witnesses = Witnesses([use.entity for use in uses], set(stated))
        aliases = Aliases(_others(uses), witnesses, self._gazetteer, language)
        if wrong := list(wrong_links(state.links, _others(uses), traits, aliases)):
            state = replace(state, links=state.links.drop(wrong).reset_index(drop=True))
            del surroundings, uses  # or both readings would be held at once
            surroundings, uses = read_uses(state, traits, self._gazetteer)

        geography = self._toponyms([use for use in uses if use.type == "place"])
        judge = NameScorer(self._weights, surroundings)
        senses = Senses(_others(uses), aliases, geography, self._gazetteer, judge)
        others = [Profile(group) for group in grouped(_others(uses), senses).values()]
        profiles = [
            *link_people([use for use in uses if use.type == "person"], witnesses, judge, language),
            *with_short_names(others, aliases, self._gazetteer, judge, language),
        ]
        state = state.add(reasoned_links(link for profile in profiles for link in profile.links))
        homes = (geography.homes.get(n, -1) for n in range(len(state.collection.documents)))
        countries = map(self._gazetteer.country_list.get, homes)
        state = state.add(
            documents={
                "country": [country and country.wikidata for country in countries],
                "date": surroundings.dates,  # a shard's own dates may leave 01/02 open
            },
            mentions={key: columns[key] for key in REREAD}
            | self._findings(traits, uses, geography, senses),
        )
        return _with_chain_notes(state, uses)

    def _findings(
        self, traits: Sequence[Traits], uses: Sequence[Use], geography: Geography, senses: Senses
    ) -> dict[str, Column]:
        """Each name's type, a country's Wikidata id, and where a place or an institution is."""
        gazetteer = self._gazetteer
        types = Column(mention.type for mention in traits)
        items, whereabouts = (Column[str | None](repeat(None, len(traits))) for _ in range(2))
        for use in uses:
            for mention in (n for n in use.entity.mentions if traits[n].name):
                types[mention] = use.type
            if (sense := geography.senses.get(use)) is not None:
                whereabouts[use.mention] = gazetteer.surroundings(sense)
                if gazetteer.levels[sense] == COUNTRY:
                    items[use.mention] = gazetteer.country_list[gazetteer.countries[sense]].wikidata
            elif (country := senses.countries.get(use)) in gazetteer.country_list:
                whereabouts[use.mention] = gazetteer.country_list[country].label
        return {"type": types, "wikidata": items, "whereabouts": whereabouts}


def read_uses(
    state: State, traits: Sequence[Traits], gazetteer: Gazetteer
) -> tuple[Surroundings, list[Use]]:
    """A use for each named entity of each document, but for dates."""
    entities = [e for e in named_entities(state, traits) if e.type != "time"]
    types = NameTypes(entities, gazetteer, state.collection.language)
    named = {entity: types(entity) for entity in entities}
    surroundings = Surroundings(state, traits, {e: kind for e, (_, kind) in named.items()})
    return surroundings, [Use(entity, *named[entity], surroundings) for entity in entities]


def _with_chain_notes(state: State, uses: Sequence[Use]) -> State:
    """A shard loses the links that leave it, so each mention notes its chain, if that is named, and
    whether the chain has a person's full name. A part of one may be anybody's."""
    chains = state.chains().data
    named = {chains[use.mention] for use in uses}
    people = named.intersection(
        chain
        for chain, t in zip(chains, traits_of(state), strict=True)
        if t.is_personal_name and (len(t.name) > 1 or t.is_titled or t.gender)
    )
    return state.add(
        mentions={
            "named": (chain if chain in named else -1 for chain in chains),
            "is_person": (chain in people for chain in chains),
        }
    )


def _others(uses: Sequence[Use]) -> list[Use]:
    return [use for use in uses if use.type != "person"]
