"""Encode every train and dev sentence, once, with both encoders."""

from corefweave.stages.job import Job
from corefweave.stages.workbench import Workbench
from corefweave.text.vectors import Vectors


def build(job: Job) -> None:
    collection = Workbench(job).collection
    for encoder in job.config.encoders("accurate"):
        Vectors(collection, encoder, job.scratch)
    job.scratch.replace(job.output)
