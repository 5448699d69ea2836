"""From one block's mentions to the links between them, at either effort."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from corefweave.coherence.graph import CoherenceModel, Sentences
from corefweave.coherence.matrices import coherence_matrix
from corefweave.config import Effort
from corefweave.crossdoc.cascade import add_texts, blend, select_candidates
from corefweave.crossdoc.decisions import Decision
from corefweave.crossdoc.description import Description
from corefweave.crossdoc.evidence import explain
from corefweave.crossdoc.heuristics import lemma_pairs
from corefweave.crossdoc.linkage import backbone, inner_pairs
from corefweave.crossdoc.resolver import Discourse, Resolvers
from corefweave.crossdoc.scorer import Scorer
from corefweave.discourse.analysis import Analyser
from corefweave.documents import Kind
from corefweave.links import join_links, link_table
from corefweave.subtopics import Block
from corefweave.tables import LINKS
from corefweave.text.collection import Collection
from corefweave.text.vectors import Vectors
from corefweave.weights import load_weights

ENDS = ["first", "second"]


class BlockLinker:
    def __init__(
        self,
        folder: Path,
        description: Description,
        effort: Effort,
        collection: Collection,
        encodings: Sequence[Vectors],
    ) -> None:
        self._folder, self._description = folder, description
        self._collection, self._encodings = collection, encodings
        self._settings = description.settings
        self._scorer = None
        if self._settings.uses_scorer(effort):
            path = folder / f"scorer-{effort}.safetensors"
            self._scorer = Scorer.load(path, self._settings.scorer)
        self._readers = self._load_readers() if effort == "accurate" else None

    def links(self, block: Block, decisions: Mapping[Kind, Decision]) -> pd.DataFrame:
        collection = self._collection
        if self._scorer:
            pairs = self._scorer.first_round(collection, [block], self._encodings)
        else:
            pairs = lemma_pairs(collection, [block], self._description.synonyms)
        discourse, read = self._read(block, pairs)
        weights = {kind: decision.resolver_weight for kind, decision in decisions.items()}
        pairs = final_scores(collection, [block], self._scorer, pairs, read, weights)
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

    def _read(
        self, block: Block, pairs: pd.DataFrame
    ) -> tuple[Discourse, pd.DataFrame] | tuple[None, None]:
        """Bridge, parse and jointly read the doubtful pairs, if the effort asks for it."""
        collection, settings = self._collection, self._settings
        if self._readers is None:
            return None, None
        candidates = select_candidates(collection, pairs, settings.candidates)
        if candidates.empty:
            return None, None
        sentences, coherence, analyser, resolvers = self._readers
        matrix_of = partial(
            coherence_matrix, coherence, collection, sentences, pool=settings.matrices.pool
        )
        candidates = add_texts(
            collection, sentences, [block], matrix_of, candidates, settings.bridges
        )
        discourse = Discourse(collection, self._encodings[-1], *analyser.analyse(candidates.parsed))
        return discourse, resolvers.read(discourse, candidates)

    def _load_readers(self) -> tuple[Sentences, CoherenceModel, Analyser, Resolvers]:
        vectors, settings = self._encodings[-1], self._settings
        coherence = CoherenceModel(vectors.width, settings.coherence)
        return (
            Sentences.of(self._collection, vectors),
            load_weights(coherence, self._folder / "coherence.safetensors"),
            Analyser(self._folder, settings.parser, vectors),
            Resolvers(self._folder, settings.resolver, vectors),
        )


def _plain(pairs: pd.DataFrame) -> pd.DataFrame:
    return link_table(pairs[[*ENDS, "score"]].itertuples(index=False), "scorer")


def final_scores(
    collection: Collection,
    blocks: Sequence[Block],
    scorer: Scorer | None,
    pairs: pd.DataFrame,
    read: pd.DataFrame | None,
    resolver_weights: Mapping[Kind, float],
) -> pd.DataFrame:
    """Blend in what the resolver has read, if anything; then the scorer's second round, if any."""
    if read is not None:
        pairs = blend(pairs, read, resolver_weights)
    return scorer.second_round(collection, blocks, pairs) if scorer else pairs
