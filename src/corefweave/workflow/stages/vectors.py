"""Encode the train and dev sentences with the discourse encoder's frozen layers."""

from corefweave.workflow.context import StageContext
from corefweave.workflow.stages.encoding import encode


def build(context: StageContext) -> None:
    encode(context, "corpus", ("train", "dev"), context.config.discourse_encoder)
