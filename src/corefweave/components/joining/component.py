"""Linking the chains of a subtopic that was too large for one block."""

from corefweave.components.base import Component, ModelFiles, Runtime
from corefweave.components.joining.blocks import stories_in_blocks
from corefweave.components.joining.joiner import Joiner
from corefweave.components.links import link_table
from corefweave.components.state import State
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
        if not (large := stories_in_blocks(state)):
            return state
        vectors = runtime.vectors(state.collection, self.encoders[0])
        threshold = THRESHOLD if runtime.threshold is None else runtime.threshold
        joins = self._joiner.join(state.collection, vectors, large, state.chains(), threshold)
        return state.add(link_table(joins, "joiner"))
