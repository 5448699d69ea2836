"""Tune the clustering on dev, and export the folder that `corefweave resolve --model` takes."""

import shutil

import pandas as pd

from corefweave.config import EFFORTS, Effort, ModelSettings
from corefweave.crossdoc.decisions import Decision, tune
from corefweave.crossdoc.scorer import Scorer
from corefweave.crossdoc.system import Description, final_scores
from corefweave.documents import KINDS, Kind
from corefweave.stages.job import Job
from corefweave.stages.tables import read_table
from corefweave.stages.workbench import Workbench
from corefweave.storage import FORMAT_VERSION, read_json, write_json


def build(job: Job) -> None:
    for stage in ("scorer", "coherence", "parser", "resolver"):
        for path in job.input(stage).glob("*.safetensors"):
            shutil.copyfile(path, job.output / path.name)
    bench = Workbench(job)
    tuned = {effort: _tune(bench, effort) for effort in EFFORTS}
    description = Description(
        format_version=FORMAT_VERSION,
        settings=ModelSettings(**job.config.model_dump(include=set(ModelSettings.model_fields))),
        decisions={effort: decisions for effort, (decisions, _) in tuned.items()},
        synonyms=read_json(job.input("candidates") / "synonyms.json"),
    )
    write_json(job.output / "model.json", description.model_dump(mode="json"))
    chosen = description.model_dump()["decisions"]
    job.report({"chosen": chosen, "dev": {effort: trials for effort, (_, trials) in tuned.items()}})


def _tune(bench: Workbench, effort: Effort) -> tuple[dict[Kind, Decision], dict[Kind, list[dict]]]:
    job, config = bench.job, bench.job.config
    scorer = None
    if config.uses_scorer(effort):
        scorer = Scorer.load(job.output / f"scorer-{effort}.safetensors", config.scorer)
    if effort == "fast":
        path, read, weights = job.input("scorer") / "pairs-fast.parquet", None, [0.0]
    else:
        path = job.input("candidates") / "pairs.parquet"
        read = read_table(job.input("pair_scores") / "pairs.parquet")
        weights = config.clustering.resolver_weights
    pairs = bench.pairs_of("dev", read_table(path))

    def pairs_at(weight: float) -> pd.DataFrame:
        return final_scores(
            bench.collection, bench.blocks, scorer, pairs, read, dict.fromkeys(KINDS, weight)
        )

    return tune(
        bench.collection, bench.sites_of("dev"), pairs_at, weights, config.clustering.methods
    )
