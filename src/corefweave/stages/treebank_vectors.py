"""Encode the treebank's sentences."""

from corefweave.stages.encoding import encode
from corefweave.stages.job import Job


def build(job: Job) -> None:
    encode(job, "treebank", ("train", "dev", "test"), job.config.discourse_encoder)
