"""Giving the span ranker's mentions their names, and adding the names that it left out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import pandas as pd
from scipy.cluster.hierarchy import DisjointSet

from corefweave.components.base import Component, ModelFiles, Runtime
from corefweave.components.entities import Traits, as_columns, named_entities, plain_traits
from corefweave.components.links import reasoned_links
from corefweave.components.names.in_document import link_in_document
from corefweave.components.state import State
from corefweave.config import Effort
from corefweave.documents import Span, with_more_mentions
from corefweave.text.collection import Collection
from corefweave.text.lang import Language
from corefweave.text.names import FoundName, are_spelt_alike

MOST_NAMES = 8  # of a chain, that are compared
LEAST_FOR_OTHER_NAME = 0.95  # between two bodies' names that look nothing alike


class NameFinder(Component):
    """By the language's rules. A document that came with its own mentions gains none."""

    unit = "document"
    needs = ("mentions", "links")
    adds = ("mentions", "links", "label", *Traits._fields)

    def __init__(self, files: ModelFiles, effort: Effort) -> None:
        """It has no weights."""

    def __call__(self, state: State, runtime: Runtime) -> State:
        names, documents = {}, []
        for number, document in enumerate(state.collection.documents):
            names[document.id] = dict(_names_by_mention(state.collection, number))
            if state.document_attributes["raw"][number]:
                document = with_more_mentions(
                    document, ((*s, "entity") for s in names[document.id])
                )
            documents.append(document)
        state = state.with_documents(documents)
        collection = state.collection
        found = [names[name].get((start, end)) for name, start, end, _ in collection.mention_keys()]
        traits = [_traits(collection, number, name) for number, name in enumerate(found)]
        state = replace(state, links=_without_clashes(state.links, traits, collection.language))
        by_document = defaultdict(list)
        for entity in named_entities(state, traits):
            by_document[entity.document].append(entity)
        links = (link_in_document(some, collection.language) for some in by_document.values())
        return state.add(
            reasoned_links(link for of_document in links for link in of_document),
            mentions=as_columns(traits) | {"label": [name.label if name else "" for name in found]},
        )


def _names_by_mention(collection: Collection, document: int) -> Iterator[tuple[Span, FoundName]]:
    """Each name goes to the mention that it is the head of, or else is a mention by itself."""
    run, language = collection.document_sentences[document], collection.language
    for found in language.find_names([collection.sentences[number].words for number in run]):
        sentence, inside = collection.sentences[run[found.sentence]], found.words
        mentions = map(
            collection.mentions.__getitem__, collection.sentence_mentions[run[found.sentence]]
        )
        fitting = [
            mention
            for mention in mentions
            if mention.words.start <= inside.start
            and mention.words.stop >= inside.stop
            and not any(w[0].isalnum() for w in sentence.words[inside.stop : mention.words.stop])
            and language.is_apposed(sentence.words, range(mention.words.start, inside.stop), found)
        ]
        alone = sentence.offsets[inside.start], sentence.ends[inside.stop - 1]
        yield max((mention.span for mention in fitting), default=alone), found


def _traits(collection: Collection, number: int, found: FoundName | None) -> Traits:
    plain, mention = plain_traits(collection, number), collection.mentions[number]
    if not found:
        words = collection.mention_words(mention)
        is_pronoun = len(words) == 1 and collection.language.is_pronoun(words[0])
        kind = collection.language.type_of(words)
        return plain._replace(form="pronoun" if is_pronoun else "noun", name=(), type=kind)
    sentence = collection.sentences[mention.sentence]
    return plain._replace(
        type=found.type,
        form="name",
        core_start=sentence.offsets[found.words.start],
        core_end=sentence.ends[found.words.stop - 1],
        name=found.name.words,
        is_titled=found.name.is_titled,
        is_acronym=found.name.is_acronym,
        gender=found.name.gender,
    )


def _without_clashes(
    links: pd.DataFrame, traits: Sequence[Traits], language: Language
) -> pd.DataFrame:
    """Best first, a link is dropped if it would put two names that differ into one chain."""
    links = links.sort_values("score", ascending=False, kind="stable")
    chains, kept = DisjointSet(range(len(traits))), []
    names = [{mention.name: mention} if mention.name else {} for mention in traits]
    for first, second, score in links[["first", "second", "score"]].itertuples(False, None):
        mine, theirs = names[chains[first]], names[chains[second]]
        pairs = product(mine.values(), theirs.values())
        kept.append(not any(_differ(one, other, score, language) for one, other in pairs))
        if kept[-1]:
            chains.merge(first, second)
            names[chains[first]] = dict([*(mine | theirs).items()][:MOST_NAMES])
    return links[kept].sort_index() if kept else links


def _differ(one: Traits, other: Traits, score: float, language: Language) -> bool:
    if one.name == other.name:
        return False
    if one.type == other.type == "person":
        return not language.may_be_one_person(one.name, other.name, are_spelt_alike)
    if language.are_related(one.name, other.name):
        return {one.type, other.type} == {"place", "organization"} and len(
            one.name + other.name
        ) > 2
    return bool({one.type, other.type} & {"person", "place"}) or score < LEAST_FOR_OTHER_NAME
