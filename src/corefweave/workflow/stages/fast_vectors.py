"""Encode the train and dev sentences with the fast encoder."""

from corefweave.workflow.context import StageContext
from corefweave.workflow.stages.encoding import encode


def build(context: StageContext) -> None:
    encode(context, "corpus", ("train", "dev"), context.config.fast_encoder)
