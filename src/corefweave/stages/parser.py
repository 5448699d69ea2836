"""Train the EDU segmenter and the RST parser, and score them on the treebank."""

from corefweave.formats.jsonl import read_documents
from corefweave.stages.job import Job
from corefweave.stages.parsing import train_and_score
from corefweave.text.collection import Collection
from corefweave.text.vectors import Vectors


def build(job: Job) -> None:
    collection = Collection(read_documents(job.input("treebank") / "documents.jsonl"))
    folders = job.scratch, *job.inputs("treebank_vectors")
    vectors = Vectors(collection, job.config.discourse_encoder, *folders)
    train_and_score(job, collection, vectors, job.config.parser, "gold sentences")
