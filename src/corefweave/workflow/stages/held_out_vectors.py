"""For an experiment: encode the documents that it is scored on."""

from corefweave.documents import SPLITS
from corefweave.workflow.context import StageContext
from corefweave.workflow.stages.encoding import encode


def build(context: StageContext) -> None:
    for encoder in context.config.encoders("accurate"):
        encode(context, "held_out", SPLITS, encoder)
