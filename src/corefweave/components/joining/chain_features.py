"""Whole chains of events as items, and what their scorer sees of a pair of them."""

from collections.abc import Sequence
from math import log

import numpy as np

from corefweave.components.linking.features import Features, from_rows
from corefweave.components.story.facts import fact_columns
from corefweave.components.story.features import COMMONEST, Scales, among_nearest, unit_rows
from corefweave.components.story.items import MOST_DESCRIBED, Item, Story
from corefweave.text.tfidf import paired_cosines

NEAREST = 15
CHOOSING = {"word": 1, "context": 2, "sentence": 1}  # the weights of vectors, in choosing pairs

Chain = Sequence[int]  # its mentions, in order


def chain_features(
    story: Story, chains: Sequence[Chain], scales: Scales
) -> tuple[list[Item], Features]:
    items = [_profile(story, chain, scales) for chain in chains]
    rows = {name: np.array([item.vectors[name] for item in items]) for name in scales}
    lengths = {name: np.linalg.norm(table, axis=1).clip(min=1e-4) for name, table in rows.items()}
    units = {name: rows[name] / lengths[name][:, None] for name in rows}
    likeness = np.sum([w * units[name] @ units[name].T for name, w in CHOOSING.items()], axis=0)
    ends = np.argwhere(np.triu(among_nearest(likeness, NEAREST), 1))

    columns = paired_cosines([item.bags for item in items], ends, commonest=COMMONEST)
    for name, table in units.items():
        columns[f"{name} vector"] = cosines = np.einsum("pw,pw->p", *table[ends.T])
        columns[f"mentions' {name} vectors"] = cosines * lengths[name][ends].prod(1)
    columns |= fact_columns([item.facts for item in items], ends)
    alone = from_rows([dict(item.flags) for item in items])
    alone |= {f"unity of {name} vectors": lengths[name] for name in CHOOSING}
    return items, Features(ends, columns, alone, units["context"])


def _profile(story: Story, chain: Chain, scales: Scales) -> Item:
    """Of a few mentions, evenly spread, so that no chain looks larger than those in training. The
    vectors are means of unit rows, so their product is the mean cosine of two chains' mentions."""
    places = np.linspace(0, len(chain) - 1, min(len(chain), MOST_DESCRIBED), dtype=int)
    items = story.events(chain[place] for place in places)
    documents = sorted({item.document for item in items})
    bags = {name: [term for item in items for term in item.bags[name]] for name in items[0].bags}
    bags["documents' names"] = [str(name) for d in documents for name in story.names_in(d)]
    bags["same sentences"] = [str(story.collection.mentions[n].sentence) for n in chain]
    flags = {name: sum(item.flags[name] for item in items) / len(items) for name in items[0].flags}
    usual = max(items, key=lambda item: bags["head"].count(*item.bags["head"]))
    return usual.standing_for(items)._replace(
        bags=bags,
        vectors={
            name: unit_rows([item.vectors[name] for item in items], scale).mean(0)
            for name, scale in scales.items()
        },
        flags=flags | {"mentions": log(len(items)), "documents": log(len(documents))},
    )
