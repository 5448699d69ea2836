"""Encode the ranker's train and dev documents, a paragraph at a time."""

from corefweave.stages.encoding import encode
from corefweave.stages.job import Job
from corefweave.text.languages import language


def build(job: Job) -> None:
    encoder, rules = job.config.document_encoder, language(job.config.language)
    encode(job, "document_corpus", ("train", "dev"), encoder, rules)
