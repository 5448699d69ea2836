"""Cutting a document's links between two names that the collection knows to be two entities'."""

from collections.abc import Iterator, Sequence
from functools import cache

import pandas as pd
from scipy.cluster.hierarchy import DisjointSet

from corefweave.components.entities import Traits
from corefweave.components.names.aliases import Aliases, name_pairs
from corefweave.components.names.uses import Use


def wrong_links(
    links: pd.DataFrame, uses: Sequence[Use], traits: Sequence[Traits], aliases: Aliases
) -> Iterator[int]:
    """The rows of the links to cut. Between two such names, that is the weakest."""
    are_two = cache(aliases.are_two)
    tangled = {
        use: pairs
        for use in uses
        if (pairs := [set(pair) for pair in name_pairs(use.entity) if are_two(*pair)])
    }
    apart = {mention: pairs for use, pairs in tangled.items() for mention in use.entity.mentions}
    inside = links[links["first"].isin(apart) & links["second"].isin(apart)]
    chains, names = DisjointSet(apart), {mention: {traits[mention].name} for mention in apart}
    ranked = inside.sort_values("score", ascending=False, kind="stable")
    for row, first, second in ranked[["first", "second"]].itertuples(True, None):
        joined = names[chains[first]] | names[chains[second]]
        if any(pair <= joined for pair in apart[first]):
            yield row
        else:
            chains.merge(first, second)
            names[chains[first]] = joined
