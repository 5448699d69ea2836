"""Encode the ranker's train and dev documents, a paragraph at a time."""

from corefweave.text.lang import language
from corefweave.workflow.context import StageContext
from corefweave.workflow.stages.encoding import encode


def build(context: StageContext) -> None:
    encoder, rules = context.config.document_encoder, language(context.config.language)
    encode(context, "document_corpus", ("train", "dev"), encoder, rules)
