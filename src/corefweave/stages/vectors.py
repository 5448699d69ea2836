"""Encode the train and dev sentences with the discourse encoder's frozen layers."""

from corefweave.stages.encoding import encode
from corefweave.stages.job import Job


def build(job: Job) -> None:
    encode(job, "corpus", ("train", "dev"), job.config.discourse_encoder)
