"""Download or find the cross-document corpus, check it, and write it as documents."""

from corefweave.workflow.context import StageContext
from corefweave.workflow.stages.labelled import write_corpus


def build(context: StageContext) -> None:
    write_corpus(context, context.config.corpus)
