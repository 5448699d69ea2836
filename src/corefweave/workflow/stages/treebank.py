"""Download or find the discourse treebank, and keep the genres that may be trained on."""

from corefweave.formats.jsonl import write_documents
from corefweave.workflow.context import StageContext
from corefweave.workflow.stages.treebanks import load_treebanks


def build(context: StageContext) -> None:
    write_documents(
        context.output / "documents.jsonl", load_treebanks(context, context.config.treebank)
    )
