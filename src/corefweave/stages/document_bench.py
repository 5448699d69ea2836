"""The ranker's train and dev documents, as the stages that train it see them. Test is not here."""

from corefweave.formats.jsonl import read_documents
from corefweave.stages.job import Job
from corefweave.text.collection import Collection
from corefweave.text.languages import language
from corefweave.text.vectors import Vectors


class DocumentBench:
    def __init__(self, job: Job) -> None:
        documents = read_documents(job.input("document_corpus") / "documents.jsonl")
        own = (document for document in documents if document.split != "test")
        self.collection = Collection(own, language(job.config.language))
        folders = job.scratch, *job.inputs("document_vectors")
        self.vectors = Vectors(self.collection, job.config.document_encoder, *folders)
