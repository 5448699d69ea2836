"""Encode the treebanks of the ranker's language."""

from corefweave.stages.encoding import encode
from corefweave.stages.job import Job
from corefweave.text.languages import language


def build(job: Job) -> None:
    encoder, rules = job.config.document_encoder, language(job.config.language)
    encode(job, "document_treebank", ("train", "dev", "test"), encoder, rules)
