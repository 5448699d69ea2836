"""Download or find the within-document corpus, check it, and write it as documents."""

from corefweave.stages.job import Job
from corefweave.stages.labelled import write_corpus


def build(job: Job) -> None:
    write_corpus(job, job.config.document_corpus)
