"""Encode a shard of the user's collection, and find its mentions."""

from corefweave.formats.jsonl import read_documents, write_documents
from corefweave.known_answer import check_known_answer
from corefweave.stages.encoding import keep_vectors
from corefweave.stages.inputs import chosen_model, chosen_system
from corefweave.stages.job import Job
from corefweave.text.collection import Collection


def build(job: Job) -> None:
    check_known_answer(chosen_model(job), job.config.resolve.effort)
    system = chosen_system(job)
    paths = job.share(sorted(job.input("input_documents").glob("*.jsonl")))
    documents = system.with_mentions([d for path in paths for d in read_documents(path)])
    system.encode(Collection(documents))
    write_documents(job.output / "documents.jsonl", documents)
    keep_vectors(job)
