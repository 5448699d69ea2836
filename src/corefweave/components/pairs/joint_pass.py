"""The paper's steps for a block's doubtful pairs: bridge, parse, and read jointly."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from corefweave.components.mentions.detector import Detector
from corefweave.components.pairs.cascade import add_texts
from corefweave.components.pairs.density import dense_sentences
from corefweave.components.pairs.resolver import Discourse, Resolvers
from corefweave.config import ModelSettings
from corefweave.discourse.analysis import Analyser
from corefweave.discourse.coherence.choices import Bridger
from corefweave.discourse.coherence.graph import CoherenceModel
from corefweave.discourse.coherence.matrices import coherence_matrix
from corefweave.discourse.units import Units
from corefweave.encoders.backends import frozen_encoder
from corefweave.encoders.vectors import Vectors
from corefweave.nn.weights import load_weights
from corefweave.text.collection import Block, Collection

Read = Callable[[Block, pd.DataFrame], tuple[Discourse, pd.DataFrame]]


class JointPass:
    """It loads from `folder` only the models that the settings use."""

    def __init__(self, folder: Path, settings: ModelSettings) -> None:
        self._settings, width = settings, frozen_encoder(settings.discourse_encoder).width
        if settings.bridges.use_coherence:
            model = CoherenceModel(width, settings.coherence)
            self._coherence = load_weights(model, folder / "coherence.safetensors")
        if settings.bridges.without:
            self._detector = Detector.load(folder, settings.detector, settings.fast_encoder)
        if settings.resolver.tree:
            self._analyser = Analyser(folder, settings.parser, width)
        self._resolvers = Resolvers(folder, settings.resolver, settings.discourse_encoder, width)

    def reader(self, collection: Collection, fast: Vectors, vectors: Vectors) -> Read:
        """For a block's candidates, it gives what the resolver saw, and the candidates with their
        texts and its logits."""
        settings, without = self._settings, self._settings.bridges.without

        def matrix(block: Block, chosen: list[int]) -> np.ndarray:
            return coherence_matrix(self._coherence, bridger.sentences, chosen)

        def read(block: Block, candidates: pd.DataFrame) -> tuple[Discourse, pd.DataFrame]:
            candidates = add_texts(bridger, [block], candidates)
            discourse = Discourse(collection, vectors, Units(vectors, {}), {})
            if settings.resolver.tree:
                units, trees = self._analyser.analyse(vectors, candidates.parsed)
                discourse = discourse._replace(units=units, trees=trees)
            return discourse, self._resolvers.read(discourse, candidates)

        barred = dense_sentences(self._detector, without, collection, fast) if without else ()
        bridger = Bridger(collection, fast, vectors, settings, matrix, barred)
        return read
