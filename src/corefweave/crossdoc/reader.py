"""The paper's steps for a block's doubtful pairs: bridge, parse, and read jointly."""

from pathlib import Path

import numpy as np
import pandas as pd

from corefweave.coherence.choices import Bridger
from corefweave.coherence.graph import CoherenceModel
from corefweave.coherence.matrices import coherence_matrix
from corefweave.config import ModelSettings
from corefweave.crossdoc.cascade import add_texts
from corefweave.crossdoc.detector import Detector
from corefweave.crossdoc.resolver import Discourse, Resolvers
from corefweave.discourse.analysis import Analyser
from corefweave.discourse.units import Units
from corefweave.subtopics import Block
from corefweave.text.collection import Collection, Sentence
from corefweave.text.vectors import Vectors
from corefweave.weights import load_weights

# The mentions that make a sentence dense, as in the paper's -enden and -evden.
DENSE = {"entity_dense": ("entity", 4), "event_dense": ("event", 3)}


class Reader:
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


def dense_sentences(
    folder: Path, settings: ModelSettings, collection: Collection, fast: Vectors
) -> set[int]:
    """Those that `bridges.without` bars. Mentions are detected, as few sentences have gold ones."""
    if not settings.bridges.without:
        return set()
    kind, least = DENSE[settings.bridges.without]
    numbers = range(len(collection.sentences))
    found = Detector.load(folder, settings.detector, fast).detect(collection, fast, numbers)

    def count(sentence: Sentence) -> int:
        start, end = sentence.offsets[0], sentence.ends[-1]
        return sum(m.kind == kind and start <= m.start < end for m in found[sentence.document])

    return {number for number in numbers if count(collection.sentences[number]) >= least}
