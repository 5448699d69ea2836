"""How scores become chains for each kind, and choosing that on held-out documents."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd

from corefweave.config import Linkage, Settings, Share
from corefweave.crossdoc.linkage import link
from corefweave.documents import KINDS, Kind
from corefweave.scoring.metrics import score_chains
from corefweave.text.collection import Collection

THRESHOLDS = [step / 20 for step in range(2, 19)]


class Decision(Settings):
    method: Linkage
    threshold: Share
    resolver_weight: Share


def decide(
    collection: Collection, pairs: pd.DataFrame, decisions: Mapping[Kind, Decision]
) -> list[Hashable]:
    """A chain for each of the collection's sites."""
    chains = {
        kind: link(pairs[pairs.kind == kind], len(collection.sites), own.method, own.threshold)
        for kind, own in decisions.items()
    }
    return [chains[site.kind][number] for number, site in enumerate(collection.sites)]


def tune(
    collection: Collection,
    sites: Sequence[int],
    pairs_at: Callable[[float], pd.DataFrame],
    weights: Sequence[float],
    methods: Sequence[Linkage],
) -> tuple[dict[Kind, Decision], dict[Kind, list[dict]]]:
    """The decisions with the best CoNLL F1 on `sites`, and the best threshold of each rival.

    `pairs_at` gives the scored pairs for a resolver weight. A threshold is judged together with
    its neighbours, because on a few topics the curve is jagged.
    """
    gold = collection.gold_chains()
    keys = {kind: {s: gold[s] for s in sites if collection.sites[s].kind == kind} for kind in KINDS}
    trials: dict[Kind, list[tuple[float, float, Decision]]] = {kind: [] for kind in KINDS}
    for weight in weights:
        pairs = pairs_at(weight)
        for method, kind in product(methods, KINDS):
            own, curve = pairs[pairs.kind == kind], []
            for threshold in THRESHOLDS:
                chains = link(own, len(gold), method, threshold)
                curve.append(score_chains(keys[kind], {s: chains[s] for s in keys[kind]})["conll"])
            smooth = np.convolve(
                np.pad(curve, 2, mode="edge"), np.array([1, 2, 3, 2, 1]) / 9, "valid"
            )
            best = int(smooth.argmax())
            decision = Decision(method=method, threshold=THRESHOLDS[best], resolver_weight=weight)
            trials[kind].append((smooth[best], curve[best], decision))
    return (
        {kind: max(own, key=lambda trial: trial[0])[2] for kind, own in trials.items()},
        {
            kind: [{**d.model_dump(), "conll": conll} for _, conll, d in own]
            for kind, own in trials.items()
        },
    )
