"""Taking mentions out of a chain, so that nothing else moves."""

from collections.abc import Collection as Group
from dataclasses import replace
from itertools import pairwise

from scipy.cluster.hierarchy import DisjointSet

from corefweave.components.links import join_links, reasoned_links
from corefweave.components.state import State

AROUND = "around"  # the reason of a link that takes the place of two through a detached mention


def detached(state: State, leaving: Group[int]) -> State:
    """They are all of one chain, and become another. What was linked through them stays linked."""
    links = state.links
    is_first, is_second = (links[end].isin(leaving) for end in ("first", "second"))
    cut, kept = links[is_first != is_second], links[is_first == is_second]
    parts = replace(state, links=kept).chains()
    ends = [
        (first if second in leaving else second, score)
        for first, second, score in cut[["first", "second", "score"]].itertuples(False, None)
    ]
    ends.sort(key=lambda end: -end[1])
    new = [
        *((ends[0][0], mention, score, AROUND) for mention, score in ends[1:]),
        *((one, other, 1.0, AROUND) for one, other in pairwise(sorted(leaving))),
    ]
    joined = DisjointSet(parts[mention] for link in new for mention in link[:2])
    needed = [link for link in new if joined.merge(parts[link[0]], parts[link[1]])]
    return replace(state, links=join_links([kept, reasoned_links(needed)]))
