"""Train a segmenter and a parser for the ranker's language, and score them on each treebank."""

from corefweave.encoders.vectors import Vectors
from corefweave.formats.jsonl import read_documents
from corefweave.text.collection import Collection
from corefweave.text.lang import language
from corefweave.workflow.context import StageContext
from corefweave.workflow.stages.parsing import train_and_score

SENTENCES = "predicted sentences, less the boundaries that fall inside a gold EDU"


def build(context: StageContext) -> None:
    documents = read_documents(context.input("document_treebank") / "documents.jsonl")
    collection = Collection(documents, language(context.config.language))
    folders = context.scratch, *context.inputs("document_treebank_vectors")
    vectors = Vectors(collection, context.config.document_encoder, *folders)
    train_and_score(context, collection, vectors, context.config.document_parser, SENTENCES)
