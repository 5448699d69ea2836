"""How scores become chains for each kind, and choosing that on held-out documents."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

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
    return [int(chains[site.kind][number]) for number, site in enumerate(collection.sites)]


class Trial(NamedTuple):
    decision: Decision
    conll: float
    merit: float  # the mean over nearby thresholds, because on a few topics the curve is jagged


def tune(
    collection: Collection,
    sites: Sequence[int],
    pairs_at: Callable[[Mapping[Kind, float]], pd.DataFrame],
    weights: Sequence[float],
    methods: Sequence[Linkage],
) -> tuple[dict[Kind, Trial], dict[Kind, list[Trial]]]:
    """The best trial on `sites` for each kind, and the best of each weight and method.

    `pairs_at` gives the scored pairs for each kind's resolver weight.
    """

    def attempt(weight_of: Mapping[Kind, float]) -> dict[Kind, list[Trial]]:
        pairs = pairs_at(weight_of)
        return {
            kind: [
                best_threshold(collection, sites, pairs, kind, method, weight) for method in methods
            ]
            for kind, weight in weight_of.items()
        }

    def winners(trials: Mapping[Kind, list[Trial]]) -> dict[Kind, Trial]:
        return {kind: max(own, key=lambda trial: trial.merit) for kind, own in trials.items()}

    attempts = [attempt(dict.fromkeys(KINDS, weight)) for weight in weights]
    rivals = {kind: [trial for own in attempts for trial in own[kind]] for kind in KINDS}
    # In the second round each kind sees the other's scores, so the two weights are tried together.
    together = attempt(
        {kind: own.decision.resolver_weight for kind, own in winners(rivals).items()}
    )
    return winners(together), rivals


def best_threshold(
    collection: Collection,
    sites: Sequence[int],
    pairs: pd.DataFrame,
    kind: Kind,
    method: Linkage,
    weight: float,
) -> Trial:
    gold = collection.gold_chains()
    key = {site: gold[site] for site in sites if collection.sites[site].kind == kind}
    own, curve = pairs[pairs.kind == kind], []
    for threshold in THRESHOLDS:
        chains = link(own, len(gold), method, threshold)
        curve.append(score_chains(key, {site: chains[site] for site in key})["conll"])
    merits = np.convolve(np.pad(curve, 2, mode="edge"), np.array([1, 2, 3, 2, 1]) / 9, "valid")
    best = int(merits.argmax())
    decision = Decision(method=method, threshold=THRESHOLDS[best], resolver_weight=weight)
    return Trial(decision, curve[best], merits[best])
