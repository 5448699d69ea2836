"""The paper's steps for a block's doubtful pairs: bridge, parse, and read jointly."""

from pathlib import Path

import numpy as np
import pandas as pd

from corefweave.components.pairs.cascade import add_texts
from corefweave.components.pairs.density import dense_sentences
from corefweave.components.pairs.resolver import Discourse, Resolvers
from corefweave.config import ModelSettings
from corefweave.discourse.analysis import Analyser
from corefweave.discourse.coherence.choices import Bridger
from corefweave.discourse.coherence.graph import CoherenceModel
from corefweave.discourse.coherence.matrices import coherence_matrix
from corefweave.discourse.units import Units
from corefweave.encoders.vectors import Vectors
from corefweave.nn.weights import load_weights
from corefweave.text.collection import Block, Collection


class JointPass:
    """It loads from `folder` only the models that the settings use."""

    def __init__(
        self,
        folder: Path,
        settings: ModelSettings,
        collection: Collection,
        fast: Vectors,
        vectors: Vectors,
    ) -> None:
        self._collection, self._vectors = collection, vectors
        if settings.bridges.use_coherence:
            model = CoherenceModel(vectors.width, settings.coherence)
            self._coherence = load_weights(model, folder / "coherence.safetensors")
        barred = dense_sentences(folder, settings, collection, fast)
        self._bridger = Bridger(collection, fast, vectors, settings, self._matrix, barred)
        self._analyser = None
        if settings.resolver.tree:
            self._analyser = Analyser(folder, settings.parser, vectors)
        self._resolvers = Resolvers(folder, settings.resolver, vectors)

    def read(self, block: Block, candidates: pd.DataFrame) -> tuple[Discourse, pd.DataFrame]:
        """What the resolver saw, and the candidates with their texts and its logits."""
        candidates = add_texts(self._bridger, [block], candidates)
        discourse = Discourse(self._collection, self._vectors, Units(self._vectors, {}), {})
        if self._analyser:
            units, trees = self._analyser.analyse(candidates.parsed)
            discourse = discourse._replace(units=units, trees=trees)
        return discourse, self._resolvers.read(discourse, candidates)

    def _matrix(self, block: Block, chosen: list[int]) -> np.ndarray:
        return coherence_matrix(self._coherence, self._bridger.sentences, chosen)
