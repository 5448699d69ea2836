"""A trained model's folder, and the path from a collection to its chains."""

from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import ValidationError

from corefweave.coherence.graph import CoherenceModel, Sentences
from corefweave.coherence.matrices import coherence_matrix
from corefweave.config import Effort, ModelSettings, Settings
from corefweave.crossdoc.cascade import add_texts, blend, select_candidates
from corefweave.crossdoc.decisions import Decision, decide
from corefweave.crossdoc.heuristics import lemma_pairs
from corefweave.crossdoc.resolver import Discourse, read_candidates
from corefweave.crossdoc.scorer import Scorer
from corefweave.discourse.analysis import analyse
from corefweave.documents import Kind
from corefweave.errors import CorefweaveError, describe
from corefweave.storage import check_version, read_json
from corefweave.subtopics import Block, make_blocks
from corefweave.text.collection import Collection
from corefweave.text.vectors import Vectors
from corefweave.weights import load_weights


class Description(Settings):
    """The content of model.json."""

    format_version: int
    settings: ModelSettings
    decisions: dict[Effort, dict[Kind, Decision]]
    synonyms: list[tuple[str, str]]  # for the lemma filter


class System:
    def __init__(self, folder: Path, description: Description) -> None:
        self.folder = folder
        self.description = description
        self.settings = description.settings

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / "model.json"
        if not path.is_file():
            raise CorefweaveError(
                f"{folder} is not a model: it has no model.json. "
                "The workflow writes one to results/<preset>/model."
            )
        content = read_json(path)
        check_version(content.get("format_version") if isinstance(content, dict) else None, path)
        try:
            return cls(folder, Description.model_validate(content))
        except ValidationError as error:
            raise CorefweaveError(f"{path} is damaged: {describe(error)}.") from error

    def chains(
        self, collection: Collection, subtopics: Sequence[int], effort: Effort, cache: Path
    ) -> list[Hashable]:
        """A chain for each of the collection's sites."""
        blocks = make_blocks(collection, subtopics, self.settings.subtopics.block_mentions)
        if not blocks:
            return list(range(len(collection.sites)))
        decisions = self.description.decisions[effort]
        encodings = [
            Vectors(collection, encoder, cache) for encoder in self.settings.encoders(effort)
        ]
        if self.settings.uses_scorer(effort):
            scorer = Scorer.load(self.folder / f"scorer-{effort}.safetensors", self.settings.scorer)
            pairs = scorer.first_round(collection, blocks, encodings)
        else:
            scorer, pairs = None, lemma_pairs(collection, blocks, self.description.synonyms)
        read = (
            self._read(collection, blocks, pairs, encodings[-1]) if effort == "accurate" else None
        )
        weights = {kind: decision.resolver_weight for kind, decision in decisions.items()}
        return decide(
            collection, final_scores(collection, blocks, scorer, pairs, read, weights), decisions
        )

    def _read(
        self, collection: Collection, blocks: Sequence[Block], pairs: pd.DataFrame, vectors: Vectors
    ) -> pd.DataFrame | None:
        """Bridge, parse and jointly read the doubtful pairs, if there are any."""
        settings = self.settings
        candidates = select_candidates(collection, pairs, settings.candidates)
        if candidates.empty:
            return None
        sentences = Sentences.of(collection, vectors)
        coherence = load_weights(
            CoherenceModel(vectors.width, settings.coherence), self.folder / "coherence.safetensors"
        )
        matrix_of = partial(
            coherence_matrix, coherence, collection, sentences, pool=settings.matrices.pool
        )
        candidates = add_texts(
            collection, sentences, blocks, matrix_of, candidates, settings.bridges
        )
        units, trees = analyse(self.folder, settings.parser, vectors, candidates.parsed)
        return read_candidates(
            self.folder, settings.resolver, Discourse(collection, vectors, units, trees), candidates
        )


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
