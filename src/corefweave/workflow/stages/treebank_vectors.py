"""Encode the treebank's sentences."""

from corefweave.workflow.context import StageContext
from corefweave.workflow.stages.encoding import encode


def build(context: StageContext) -> None:
    encode(context, "treebank", ("train", "dev", "test"), context.config.discourse_encoder)
