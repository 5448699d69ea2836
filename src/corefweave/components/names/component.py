"""Linking the named entities of the whole collection, whatever their stories."""

from corefweave.components.base import Component, ModelFiles, Runtime
from corefweave.components.entities import Traits, named_entities, traits_of
from corefweave.components.links import reasoned_links
from corefweave.components.names.linking import link_names
from corefweave.components.state import State
from corefweave.config import Effort


class NameLinker(Component):
    unit = "collection"
    needs = ("mentions", "links", "subtopic", *Traits._fields)
    adds = ("links", "named")

    def __init__(self, files: ModelFiles, effort: Effort) -> None:
        """It has no weights."""

    def __call__(self, state: State, runtime: Runtime) -> State:
        traits, stories = traits_of(state), state.document_attributes["subtopic"]
        links = link_names(named_entities(state, traits), stories, state.collection.language)
        state = state.add(reasoned_links(links))
        # A shard loses the links that leave it, so each mention notes its chain, if that is named.
        chains = state.chains().tolist()
        named = {
            chain
            for chain, mention in zip(chains, traits, strict=True)
            if mention.name and mention.type != "time"
        }
        return state.add(mentions={"named": [chain if chain in named else -1 for chain in chains]})
