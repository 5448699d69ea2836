"""Download or find the discourse treebank, and keep the genres that may be trained on."""

from corefweave.formats.jsonl import write_documents
from corefweave.stages.job import Job
from corefweave.stages.treebanks import load_treebanks


def build(job: Job) -> None:
    write_documents(job.output / "documents.jsonl", load_treebanks(job, job.config.treebank))
