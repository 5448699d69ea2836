"""Train the model that joins chains where a subtopic is too large for one block."""

from corefweave.crossdoc.joiner import train_joiner
from corefweave.stages.job import Job
from corefweave.stages.workbench import Workbench
from corefweave.weights import save_weights


def build(job: Job) -> None:
    bench = Workbench(job)
    blocks = bench.blocks_of("train")
    joiner = train_joiner(
        bench.collection, bench.fast_vectors(), blocks, job.config.joiner, bench.run
    )
    save_weights(joiner, job.output / "joiner.safetensors")
