"""How scores become chains for each kind, and choosing that on held-out documents."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from corefweave.components.linking.linkage import link
from corefweave.config import Linkage, Settings, Share
from corefweave.documents import KINDS, Document, Kind
from corefweave.scoring.metrics import score_chains, without_singletons
from corefweave.text.collection import Collection

THRESHOLDS = [step / 20 for step in range(2, 19)]


class Decision(Settings):
    method: Linkage
    threshold: Share
    resolver_weight: Share


def decide(
    collection: Collection, pairs: pd.DataFrame, decisions: Mapping[Kind, Decision]
) -> list[Hashable]:
    """A chain for each of the collection's mentions."""
    count = len(collection.mentions)
    chains = {
        kind: link(pairs[pairs.kind == kind], count, decision.method, decision.threshold)
        for kind, decision in decisions.items()
    }
    return [int(chains[mention.kind][number]) for number, mention in enumerate(collection.mentions)]


class Trial(NamedTuple):
    decision: Decision
    conll: float
    merit: float  # the mean over nearby thresholds, because on a few topics the curve is jagged


class Detected(NamedTuple):
    """The held-out documents again, from raw text, where far more mentions compete."""

    gold: Sequence[Document]
    collection: Collection
    pairs: pd.DataFrame

    def conll(self, kind: Kind, method: Linkage, threshold: float) -> float:
        """Inside the annotated spans, and without singletons."""
        mentions, gold = self.collection.mentions, {document.id: document for document in self.gold}
        sources = [gold[document.id] for document in self.collection.documents]
        chains = link(self.pairs[self.pairs.kind == kind], len(mentions), method, threshold)
        key = {
            (d.id, m.start, m.end): m.chain
            for d in self.gold
            for m in d.mentions or ()
            if m.kind == kind
        }
        response = {
            (sources[mention.document].id, *mention.span): chain
            for mention, chain in zip(mentions, chains, strict=True)
            if mention.kind == kind and sources[mention.document].is_annotated(mention.span[0])
        }
        return score_chains(without_singletons(key), without_singletons(response))["conll"]


def tune(
    collection: Collection,
    mentions: Sequence[int],
    pairs_at: Callable[[Mapping[Kind, float]], pd.DataFrame],
    weights: Sequence[float],
    methods: Sequence[Linkage],
    detected: Detected | None,
) -> tuple[dict[Kind, Trial], dict[Kind, list[Trial]]]:
    """The best trial on `mentions` for each kind, and the best of each weight and method.

    `pairs_at` gives the scored pairs for each kind's resolver weight. `detected` counts as much
    as the gold mentions do.
    """

    def attempt(weight_of: Mapping[Kind, float]) -> dict[Kind, list[Trial]]:
        pairs = pairs_at(weight_of)
        best = partial(best_threshold, collection, mentions, pairs, detected=detected)
        return {
            kind: [best(kind, how, weight) for how in methods] for kind, weight in weight_of.items()
        }

    def winners(trials: Mapping[Kind, list[Trial]]) -> dict[Kind, Trial]:
        return {kind: max(tried, key=lambda trial: trial.merit) for kind, tried in trials.items()}

    attempts = [attempt(dict.fromkeys(KINDS, weight)) for weight in weights]
    rivals = {kind: [trial for tried in attempts for trial in tried[kind]] for kind in KINDS}
    # In the second round each kind sees the other's scores, so the two weights are tried together.
    together = attempt(
        {kind: winner.decision.resolver_weight for kind, winner in winners(rivals).items()}
    )
    return winners(together), rivals


def best_threshold(
    collection: Collection,
    mentions: Sequence[int],
    pairs: pd.DataFrame,
    kind: Kind,
    method: Linkage,
    weight: float,
    detected: Detected | None = None,
) -> Trial:
    gold = collection.gold_chains()
    key = {m: gold[m] for m in mentions if collection.mentions[m].kind == kind}
    of_kind, curve = pairs[pairs.kind == kind], []
    for threshold in THRESHOLDS:
        chains = link(of_kind, len(gold), method, threshold)
        curve.append(score_chains(key, {mention: chains[mention] for mention in key})["conll"])
    raw = [detected.conll(kind, method, value) for value in THRESHOLDS] if detected else curve
    both = np.mean([curve, raw], axis=0)
    merits = np.convolve(np.pad(both, 2, mode="edge"), np.array([1, 2, 3, 2, 1]) / 9, "valid")
    best = int(merits.argmax())
    decision = Decision(method=method, threshold=THRESHOLDS[best], resolver_weight=weight)
    return Trial(decision, curve[best], merits[best])
