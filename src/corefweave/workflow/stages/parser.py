"""Train the EDU segmenter and the RST parser, and score them on the treebank."""

from corefweave.encoders.vectors import Vectors
from corefweave.formats.jsonl import read_documents
from corefweave.text.collection import Collection
from corefweave.workflow.context import StageContext
from corefweave.workflow.stages.parsing import train_and_score


def build(context: StageContext) -> None:
    collection = Collection(read_documents(context.input("treebank") / "documents.jsonl"))
    folders = context.scratch, *context.inputs("treebank_vectors")
    vectors = Vectors(collection, context.config.discourse_encoder, *folders)
    train_and_score(context, collection, vectors, context.config.parser, "gold sentences")
