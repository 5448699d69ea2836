"""For an experiment: encode the documents that it is scored on."""

from corefweave.documents import SPLITS
from corefweave.stages.encoding import encode
from corefweave.stages.job import Job


def build(job: Job) -> None:
    for encoder in job.config.encoders("accurate"):
        encode(job, "held_out", SPLITS, encoder)
