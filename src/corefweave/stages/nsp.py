"""Fine-tune next-sentence prediction on within-document orders."""

from corefweave.coherence.nsp import train_nsp
from corefweave.coherence.orders import ranking_accuracy, within_document
from corefweave.stages.job import Job
from corefweave.stages.workbench import Workbench
from corefweave.weights import save_weights


def build(job: Job) -> None:
    bench, settings = Workbench(job), job.config.nsp
    train, dev = (
        within_document(bench.collection, bench.blocks_of(split), count, 2, job.config.seed)
        for split, count in (("train", settings.examples), ("dev", settings.examples // 3 + 1))
    )
    model = train_nsp(bench.collection, train, settings, bench.run)
    save_weights(model, job.output / "nsp.safetensors")
    accuracy = ranking_accuracy(*model.scores(bench.collection, dev))
    job.report({"dev": {"instances": len(dev), "ranking_accuracy": accuracy}})
