"""The ranker's train and dev documents, as the stages that train it see them. Test is not here."""

from corefweave.encoders.vectors import Vectors
from corefweave.formats.jsonl import read_documents
from corefweave.text.collection import Collection
from corefweave.text.lang import language
from corefweave.workflow.context import StageContext


class DocumentData:
    def __init__(self, context: StageContext) -> None:
        documents = read_documents(context.input("document_corpus") / "documents.jsonl")
        own = (document for document in documents if document.split != "test")
        self.collection = Collection(own, language(context.config.language))
        folders = context.scratch, *context.inputs("document_vectors")
        self.vectors = Vectors(self.collection, context.config.document_encoder, *folders)
