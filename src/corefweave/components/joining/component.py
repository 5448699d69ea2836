"""Linking the chains of a subtopic that was too large for one block."""

import numpy as np

from corefweave.components.base import Component, ModelFiles, Runtime
from corefweave.components.joining.joiner import Joiner
from corefweave.components.links import link_table
from corefweave.components.state import State
from corefweave.components.subtopics.grouping import number_in_order
from corefweave.config import Effort, EncoderSettings
from corefweave.nn.weights import load_weights

THRESHOLD = 0.5


class BlockJoiner(Component):
    unit = "collection"
    joins_groups = True
    needs = ("mentions", "links", "subtopic", "group", "block")
    adds = ("links",)

    def __init__(self, files: ModelFiles, effort: Effort) -> None:
        self.encoders = [files.read("settings.fast_encoder", EncoderSettings)]
        self._joiner = load_weights(Joiner(), files.folder / "joiner.safetensors")

    def __call__(self, state: State, runtime: Runtime) -> State:
        collection, subtopics = state.collection, state.document_attributes["subtopic"]
        groups, blocks = state.document_attributes["group"], state.mention_attributes["block"]
        # Shards number their blocks apart, but share no group.
        places = [
            (subtopics[mention.document], groups[mention.document], block)
            for mention, block in zip(collection.mentions, blocks, strict=True)
        ]
        if len(set(places)) == len({subtopic for subtopic, _, _ in places}):
            return state
        vectors = runtime.vectors(collection, self.encoders[0])
        threshold = THRESHOLD if runtime.threshold is None else runtime.threshold
        block_of, chain_of = np.array(number_in_order(places)), state.chains()
        joins = self._joiner.join(collection, vectors, subtopics, block_of, chain_of, threshold)
        return state.add(link_table(joins, "joiner"))
