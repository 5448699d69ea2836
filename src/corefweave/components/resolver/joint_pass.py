"""The paper's steps for a block's doubtful pairs: bridge, parse, and read jointly."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from corefweave.components.mentions.detector import Detector
from corefweave.components.resolver.cascade import add_texts, dense_sentences
from corefweave.components.resolver.network import Discourse, Resolvers, Text
from corefweave.config import ModelSettings
from corefweave.discourse.analysis import Analyser
from corefweave.discourse.coherence.choices import Bridger
from corefweave.discourse.coherence.graph import CoherenceModel
from corefweave.discourse.coherence.matrices import coherence_matrix
from corefweave.discourse.units import Units, unit_texts
from corefweave.encoders.backends import frozen_encoder
from corefweave.encoders.vectors import Vectors
from corefweave.nn.weights import load_weights
from corefweave.text.collection import Block, Collection, MentionSpan
from corefweave.text.rst import shortest_path

Read = Callable[[Block, pd.DataFrame], tuple[Discourse, pd.DataFrame]]
NUCLEUS_SIDE = {"NS": "nucleus first", "SN": "nucleus second", "NN": "two nuclei"}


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


def explain(discourse: Discourse, read: pd.DataFrame) -> pd.DataFrame:
    """Add the columns `bridge` and `path` to pairs that the resolver has read."""
    collection = discourse.collection
    bridges, paths = [], []
    for first, second, text, parsed in read[["first", "second", "text", "parsed"]].to_numpy():
        one, other = collection.mentions[first], collection.mentions[second]
        between = text[1:-1] if one.document != other.document else ()
        bridges.append(tuple(map(collection.sentence_text, between)))
        paths.append(_path(discourse, parsed, one, other) if discourse.trees else ())
    return read.assign(bridge=pd.Series(bridges, read.index), path=pd.Series(paths, read.index))


def _path(discourse: Discourse, parsed: Text, *mentions: MentionSpan) -> tuple[str, ...]:
    edus = [discourse.units.find(parsed, m.sentence, m.words.start) for m in mentions]
    nodes, top = shortest_path(discourse.trees[parsed], *sorted(edus))
    texts = unit_texts(discourse.collection, discourse.units.segments, parsed)
    return tuple(
        f"{'↑' if step < top else '↓' if step > top else '∧'} {node.relation} "
        f"({NUCLEUS_SIDE[node.nuclearity]})"
        if node.relation
        else texts[node.start]
        for step, node in enumerate(nodes)
    )
