"""Table 2 of Chistova and Smirnov 2023: a ranker without discourse, and one with each distance."""

from statistics import mean, stdev
from typing import Any

from corefweave.components.within.span_ranker.decoding import tune
from corefweave.components.within.span_ranker.ranker import train_ranker
from corefweave.config import Distance
from corefweave.nn.training import Run
from corefweave.workflow.context import StageContext
from corefweave.workflow.stages.document_bench import DocumentData
from corefweave.workflow.stages.document_inputs import read_inputs

ROWS: dict[str, list[Distance]] = {
    "baseline": [],
    "D_Lin": ["linear"],
    "D_Rh": ["rhetorical"],
    "D_LCA": ["lca"],
}


def build(context: StageContext) -> None:
    ablation = context.config.ablation
    if not ablation.seeds:
        return
    data = DocumentData(context)
    collection, vectors = data.collection, data.vectors
    train = read_inputs(context, collection, "train", ablation.documents)
    dev = read_inputs(context, collection, "dev")

    def trial(row: str, seed: int) -> dict[str, Any]:
        changes = {"distances": ROWS[row], "epochs": ablation.epochs}
        settings, run = context.config.ranker.model_copy(update=changes), Run(seed, context.scratch)
        ranker = train_ranker(collection, vectors, train, settings, run, name=f"{row}-{seed}")
        return tune(ranker, collection, vectors, dev)[1]

    rows = {row: _summary([trial(row, seed) for seed in range(ablation.seeds)]) for row in ROWS}
    protocol = (
        f"dev, from raw text, thresholds tuned there; {len(train)} training documents, "
        f"{ablation.epochs} epochs, {ablation.seeds} seeds"
    )
    context.report({"protocol": protocol, **rows})


def _summary(trials: list[dict[str, Any]]) -> dict[str, Any]:
    def spread(values: list[float]) -> dict[str, Any]:
        return {"mean": mean(values), "sd": stdev(values) if values[1:] else None, "runs": values}

    return {
        metric: {name: spread([trial[metric][name] for trial in trials]) for name in scores}
        for metric, scores in trials[0].items()
    }
