"""Encode the treebank's sentences."""

from corefweave.formats.jsonl import read_documents
from corefweave.stages.job import Job
from corefweave.text.collection import Collection
from corefweave.text.vectors import Vectors


def build(job: Job) -> None:
    collection = Collection(read_documents(job.input("treebank") / "documents.jsonl"))
    Vectors(collection, job.config.discourse_encoder, job.scratch)
    job.scratch.replace(job.output)
