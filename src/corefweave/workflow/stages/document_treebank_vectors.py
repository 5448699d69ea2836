"""Encode the treebanks of the ranker's language."""

from corefweave.text.lang import language
from corefweave.workflow.context import StageContext
from corefweave.workflow.stages.encoding import encode


def build(context: StageContext) -> None:
    encoder, rules = context.config.document_encoder, language(context.config.language)
    encode(context, "document_treebank", ("train", "dev", "test"), encoder, rules)
