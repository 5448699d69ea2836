"""Train a segmenter and a parser for the ranker's language, and score them on each treebank."""

from corefweave.formats.jsonl import read_documents
from corefweave.stages.job import Job
from corefweave.stages.parsing import train_and_score
from corefweave.text.collection import Collection
from corefweave.text.languages import language
from corefweave.text.vectors import Vectors

SENTENCES = "predicted sentences, less the boundaries that fall inside a gold EDU"


def build(job: Job) -> None:
    documents = read_documents(job.input("document_treebank") / "documents.jsonl")
    collection = Collection(documents, language(job.config.language))
    folders = job.scratch, *job.inputs("document_treebank_vectors")
    vectors = Vectors(collection, job.config.document_encoder, *folders)
    train_and_score(job, collection, vectors, job.config.document_parser, SENTENCES)
