"""What the resolver read for a pair, in words that a person can follow."""

import pandas as pd

from corefweave.components.pairs.resolver import Discourse, Text
from corefweave.discourse.units import unit_texts
from corefweave.text.collection import MentionSpan
from corefweave.text.rst import shortest_path

NUCLEUS_SIDE = {"NS": "nucleus first", "SN": "nucleus second", "NN": "two nuclei"}


def explain(discourse: Discourse, read: pd.DataFrame) -> pd.DataFrame:
    """Add the columns `bridge` and `path` to pairs that the resolver has read."""
    collection = discourse.collection
    bridges, paths = [], []
    for first, second, text, parsed in read[["first", "second", "text", "parsed"]].to_numpy():
        one, other = collection.mentions[first], collection.mentions[second]
        between = text[1:-1] if one.document != other.document else ()
        bridges.append(tuple(map(collection.sentence_text, between)))
        paths.append(_path(discourse, parsed, one, other) if discourse.trees else ())
    return read.assign(bridge=pd.Series(bridges, read.index), path=pd.Series(paths, read.index))


def _path(discourse: Discourse, parsed: Text, *mentions: MentionSpan) -> tuple[str, ...]:
    edus = [
        discourse.units.find(parsed, mention.sentence, mention.words.start) for mention in mentions
    ]
    nodes, top = shortest_path(discourse.trees[parsed], *sorted(edus))
    texts = unit_texts(discourse.collection, discourse.units.segments, parsed)
    return tuple(
        f"{'↑' if step < top else '↓' if step > top else '∧'} {node.relation} "
        f"({NUCLEUS_SIDE[node.nuclearity]})"
        if node.relation
        else texts[node.start]
        for step, node in enumerate(nodes)
    )
