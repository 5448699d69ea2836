"""RuCoCo's LEA (Dobrovolskii et al. 2022): no singletons, but terms for split antecedents."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import comb
from typing import NamedTuple

from corefweave.documents import Document
from corefweave.scoring.metrics import ratio, with_f1

Place = tuple[str, int, int]  # a document's id, and a span


class _Side(NamedTuple):
    mentions: Mapping[str, set[Place]]  # by chain
    children: Mapping[str, set[Place]]


def score_rucoco(
    gold: Sequence[Document], predicted: Sequence[Document]
) -> dict[str, dict[str, float]]:
    """Over the entity mentions, with the split-antecedent terms and without them."""
    key, response = _side(gold), _side(predicted)
    plain = [side._replace(children={}) for side in (key, response)]
    return {
        name: with_f1(_recall(one, other), _recall(other, one))
        for name, (one, other) in (("rucoco_lea", (key, response)), ("rucoco_lea_no_split", plain))
    }


def _side(documents: Sequence[Document]) -> _Side:
    mentions: dict[str, set[Place]] = {}
    includes: dict[str, tuple[str, ...]] = {}
    for document in documents:
        includes |= document.includes or {}
        for m in document.mentions or ():
            if m.kind == "entity" and m.chain is not None:
                mentions.setdefault(m.chain, set()).add((document.id, m.start, m.end))
    children = {}
    for chain in includes.keys() & mentions.keys():
        descendants = list(includes[chain])
        for descendant in descendants:  # grows as it goes
            descendants += [
                part for part in includes.get(descendant, ()) if part not in descendants
            ]
        counted = [
            part for part in descendants if part in includes[chain] or not includes.get(part)
        ]
        children[chain] = {place for part in counted for place in mentions.get(part, ())}
    return _Side(mentions, children)


def _recall(key: _Side, response: _Side) -> float:
    chain_of = {place: chain for chain, places in response.mentions.items() for place in places}
    found = weight = 0.0
    for chain, places in key.mentions.items():
        shares = Counter(chain_of[place] for place in places if place in chain_of)
        if len(places) > 1:
            weight += len(places)
            found += (
                len(places) * sum(comb(size, 2) for size in shares.values()) / comb(len(places), 2)
            )
        if children := key.children.get(chain):
            weight += len(children)
            found += sum(
                size * len(children & response.children.get(other, set()))
                for other, size in shares.items()
            ) / len(places)
    return ratio(found, weight)
