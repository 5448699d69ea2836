"""Table 2 of Chistova and Smirnov 2023: a ranker without discourse, and one with each distance."""

from statistics import mean, stdev
from typing import Any

from corefweave.config import Distance
from corefweave.stages.document_bench import DocumentBench
from corefweave.stages.document_inputs import read_inputs
from corefweave.stages.job import Job
from corefweave.training import Run
from corefweave.withindoc.decoding import tune
from corefweave.withindoc.ranker import train_ranker

ROWS: dict[str, list[Distance]] = {
    "baseline": [],
    "D_Lin": ["linear"],
    "D_Rh": ["rhetorical"],
    "D_LCA": ["lca"],
}


def build(job: Job) -> None:
    ablation = job.config.ablation
    if not ablation.seeds:
        return
    bench = DocumentBench(job)
    collection, vectors = bench.collection, bench.vectors
    train = read_inputs(job, collection, "train", ablation.documents)
    dev = read_inputs(job, collection, "dev")

    def trial(row: str, seed: int) -> dict[str, Any]:
        changes = {"distances": ROWS[row], "epochs": ablation.epochs}
        settings, run = job.config.ranker.model_copy(update=changes), Run(seed, job.scratch)
        ranker = train_ranker(collection, vectors, train, settings, run, name=f"{row}-{seed}")
        return tune(ranker, collection, vectors, dev)[1]

    rows = {row: _summary([trial(row, seed) for seed in range(ablation.seeds)]) for row in ROWS}
    protocol = (
        f"dev, from raw text, thresholds tuned there; {len(train)} training documents, "
        f"{ablation.epochs} epochs, {ablation.seeds} seeds"
    )
    job.report({"protocol": protocol, **rows})


def _summary(trials: list[dict[str, Any]]) -> dict[str, Any]:
    def spread(values: list[float]) -> dict[str, Any]:
        return {"mean": mean(values), "sd": stdev(values) if values[1:] else None, "runs": values}

    return {
        metric: {name: spread([trial[metric][name] for trial in trials]) for name in scores}
        for metric, scores in trials[0].items()
    }
