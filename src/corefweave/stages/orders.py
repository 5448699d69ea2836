"""Make the coherence model's instances: within documents, and across them as a model ranks them."""

from corefweave.coherence.nsp import entailment_model, next_sentence_model
from corefweave.coherence.orders import cross_document, within_document
from corefweave.stages.job import Job
from corefweave.stages.workbench import Workbench
from corefweave.tables import ORDERS, write_table
from corefweave.weights import load_weights


def build(job: Job) -> None:
    bench, settings, seed = Workbench(job), job.config.orders, job.config.seed
    if settings.nli:
        judge = entailment_model(settings.nli)
    else:
        judge = next_sentence_model(job.config.nsp)
        load_weights(judge, job.input("nsp") / "nsp.safetensors").encoder.merge_adapters()
    rows: list[tuple] = []
    for split, divisor in (("train", 1), ("dev", 5)):
        source = bench.collection, bench.blocks_of(split)
        within = within_document(
            *source, settings.within_document // divisor + 1, settings.longest, seed
        )
        across = cross_document(*source, settings.cross_document // divisor, settings.longest, seed)
        rows += [(split, "within_document", *instance) for instance in within]
        rows += [
            (split, "cross_document", *instance)
            for instance in judge.rank(bench.collection, across)
        ]
    write_table(job.output / "orders.parquet", rows, ORDERS)
