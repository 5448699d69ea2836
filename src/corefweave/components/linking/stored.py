"""Opening a stored pair scorer. Those of commit 4d87ecd and before do not describe themselves."""

import re

from corefweave.components.linking.scorer import (
    DESCRIPTION,
    Round,
    Rounds,
    Weights,
    described,
    part,
)

# What a scorer of mentions called its layers.
_RENAMED = {
    "mention_scale": "item_scale",
    "vector.1": "sense",
    "mention": "item",
    "pair.0.0": "pair",
    "pair.0.3": "middle",
    "pair.2": "output",
}
_LAYER = re.compile(r"(?<=\.).+(?=\.)")


def open_rounds(arrays: Weights) -> Rounds:
    return Rounds(*(Round.of(_migrated(part(arrays, name))) for name in Rounds._fields))


def _migrated(arrays: Weights) -> Weights:
    if DESCRIPTION in arrays:
        return arrays
    if "0.item.bias" in arrays:
        return {**arrays, **described(activation="relu", unread="paths")}
    renamed = {_LAYER.sub(lambda m: _RENAMED.get(m[0], m[0]), k): v for k, v in arrays.items()}
    return renamed | described(activation="gelu", unread="shared partners")
