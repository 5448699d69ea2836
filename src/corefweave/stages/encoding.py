"""What the three encoding stages share."""

from collections.abc import Container

from corefweave.config import EncoderSettings
from corefweave.formats.jsonl import read_documents
from corefweave.stages.job import Job
from corefweave.text.collection import Collection
from corefweave.text.vectors import Vectors


def encode(job: Job, source: str, splits: Container[str | None], encoder: EncoderSettings) -> None:
    documents = read_documents(job.input(source) / "documents.jsonl")
    Vectors(Collection(d for d in documents if d.split in splits), encoder, job.scratch)
    job.scratch.replace(job.output)
