"""Exact copies of a document, each of whose mentions belongs with its twin."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from corefweave.components.links import join_links, link_table, renumbered
from corefweave.components.state import State
from corefweave.storage.files import digest


def with_twins(state: State) -> State:
    """Copies may have fallen into different blocks, and been linked differently. Their links move
    to the first copy, and each of their mentions is linked to its twin there."""
    collection = state.collection
    twins = np.arange(len(collection.mentions))
    firsts: dict[str, range] = {}
    for run, numbers in zip(
        collection.document_sentences, collection.document_mentions, strict=True
    ):
        words = digest([sentence.words for sentence in collection.sentences[run.start : run.stop]])
        first = firsts.setdefault(words, numbers)
        if first != numbers:
            places = {_place(state, number): number for number in first}
            twins[numbers] = [places.get(_place(state, number), number) for number in numbers]
    copies = np.flatnonzero(twins != np.arange(len(twins))).tolist()
    if not copies:
        return state
    links = renumbered(state.links, twins).sort_values("score", ascending=False, kind="stable")
    links = links[links["first"] != links["second"]].drop_duplicates(["first", "second"])
    added = link_table([(twins[copy], copy, 1.0) for copy in copies], "same sentence")
    return replace(state, links=join_links([links.sort_index(), added]))


def _place(state: State, number: int) -> Hashable:
    mention = state.collection.mentions[number]
    position = state.collection.sentences[mention.sentence].position
    return position, mention.words.start, mention.words.stop, mention.kind
