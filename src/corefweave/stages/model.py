"""Tune the clustering on dev, and export the folder that `corefweave resolve --model` takes."""

import shutil
from functools import partial
from typing import Any

from corefweave.config import EFFORTS, Effort, ModelSettings
from corefweave.crossdoc.block_linker import final_scores
from corefweave.crossdoc.decisions import Trial, tune
from corefweave.crossdoc.description import Description
from corefweave.crossdoc.scorer import Scorer
from corefweave.documents import KINDS, Kind
from corefweave.known_answer import write_known_answer
from corefweave.stages.job import Job
from corefweave.stages.workbench import Workbench
from corefweave.storage import FORMAT_VERSION, read_json, write_json
from corefweave.tables import read_shards, read_table


def build(job: Job) -> None:
    for stage in ("detector", "scorer", "joiner", "coherence", "parser", "resolver"):
        for path in job.input(stage).glob("*.safetensors"):
            shutil.copyfile(path, job.output / path.name)
    bench = Workbench(job)
    decisions, report = {}, {}
    for effort in EFFORTS:
        chosen, rivals = _tune(bench, effort)
        decisions[effort] = {kind: trial.decision for kind, trial in chosen.items()}
        report[effort] = {
            kind: {**_figures(chosen[kind]), "tried": list(map(_figures, rivals[kind]))}
            for kind in KINDS
        }
    description = Description(
        format_version=FORMAT_VERSION,
        settings=ModelSettings(**job.config.model_dump(include=set(ModelSettings.model_fields))),
        decisions=decisions,
        synonyms=read_json(job.input("candidates") / "synonyms.json"),
    )
    write_json(job.output / "model.json", description.model_dump(mode="json"))
    write_known_answer(job.output)
    job.report({"dev": report})


def _figures(trial: Trial) -> dict[str, Any]:
    return {**trial.decision.model_dump(), "conll": trial.conll}


def _tune(bench: Workbench, effort: Effort) -> tuple[dict[Kind, Trial], dict[Kind, list[Trial]]]:
    job, config = bench.job, bench.job.config
    scorer = None
    if config.uses_scorer(effort):
        scorer = Scorer.load(job.output / f"scorer-{effort}.safetensors", config.scorer)
    if effort == "fast":
        path, read, weights = job.input("scorer") / "pairs-fast.parquet", None, [0.0]
    else:
        path = job.input("candidates") / "pairs.parquet"
        read = read_shards(job.inputs("pair_scores"), "pairs.parquet")
        weights = config.clustering.resolver_weights
    pairs = bench.pairs_of("dev", read_table(path))

    pairs_at = partial(final_scores, bench.collection, bench.blocks, scorer, pairs, read)
    return tune(
        bench.collection, bench.sites_of("dev"), pairs_at, weights, config.clustering.methods
    )
