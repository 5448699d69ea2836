"""From one block's mentions to the links between them, at either effort."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from corefweave.components.linking.linkage import backbone, inner_pairs
from corefweave.components.links import join_links, link_table
from corefweave.components.pairs.decisions import Decision
from corefweave.components.pairs.heuristics import Synonyms, lemma_pairs
from corefweave.components.pairs.scorer import Scorer
from corefweave.components.resolver.cascade import blend, select_candidates
from corefweave.components.resolver.joint_pass import JointPass, explain
from corefweave.components.resolver.network import Discourse
from corefweave.config import Effort, ModelSettings
from corefweave.documents import Kind
from corefweave.encoders.vectors import Vectors
from corefweave.storage.tables import LINKS
from corefweave.text.collection import Block, Collection

ENDS = ["first", "second"]


class Scored(NamedTuple):
    pairs: pd.DataFrame  # with their first scores
    discourse: Discourse | None
    read: pd.DataFrame | None  # those that the resolver has read, with its scores


class PairModels:
    """Those of a folder's networks that the effort uses."""

    def __init__(
        self, folder: Path, settings: ModelSettings, effort: Effort, synonyms: Synonyms
    ) -> None:
        self.settings, self.synonyms, self.scorer = settings, synonyms, None
        if settings.uses_scorer(effort):
            self.scorer = Scorer.load(folder / f"scorer-{effort}.safetensors")
        self.joint_pass = JointPass(folder, settings) if effort == "accurate" else None


class BlockLinker:
    def __init__(
        self, models: PairModels, collection: Collection, encodings: Sequence[Vectors]
    ) -> None:
        self._models, self._collection, self._encodings = models, collection, encodings
        self._read = models.joint_pass and models.joint_pass.reader(collection, *encodings)

    def score(self, block: Block) -> Scored:
        collection = self._collection
        if self._models.scorer:
            pairs = self._models.scorer.first_round(collection, [block], self._encodings)
        else:
            pairs = lemma_pairs(collection, [block], self._models.synonyms)
        if self._read:
            doubtful = select_candidates(collection, pairs, self._models.settings.candidates)
            if len(doubtful):
                return Scored(pairs, *self._read(block, doubtful))
        return Scored(pairs, None, None)

    def links(self, block: Block, decisions: Mapping[Kind, Decision]) -> pd.DataFrame:
        pairs, discourse, read = self.score(block)
        weights = {kind: decision.resolver_weight for kind, decision in decisions.items()}
        pairs = final_scores(self._collection, [block], self._models.scorer, pairs, read, weights)
        inner = pd.concat(
            inner_pairs(pairs[pairs.kind == kind], decision.method, decision.threshold)
            for kind, decision in decisions.items()
        )
        if discourse is None or read is None:
            return _plain(backbone(inner, inner.score.to_numpy()))

        inner = inner.merge(read[[*ENDS, "text", "parsed"]], how="left", on=ENDS)
        # Of the likely pairs, those that were read explain a chain best.
        kept = backbone(
            inner, (inner.score + (inner.text.notna() & (inner.score > 0.5))).to_numpy()
        )
        explained = explain(discourse, kept[kept.text.notna()]).assign(source="resolver")
        return join_links([_plain(kept[kept.text.isna()]), explained[list(LINKS)]])


def _plain(pairs: pd.DataFrame) -> pd.DataFrame:
    return link_table(pairs[[*ENDS, "score"]].itertuples(index=False), "scorer")


def final_scores(
    collection: Collection,
    blocks: Sequence[Block],
    scorer: Scorer | None,
    pairs: pd.DataFrame,
    read: pd.DataFrame | None,
    resolver_weights: Mapping[Kind, float],
    folds: Mapping[int, int] | None = None,
) -> pd.DataFrame:
    """Blend in what the resolver has read, if anything; then the scorer's second round, if any."""
    if read is not None:
        pairs = blend(pairs, read, resolver_weights)
    return scorer.second_round(collection, blocks, pairs, folds) if scorer else pairs
