"""Tune the clustering, and export the folder that `corefweave resolve --model` takes."""

import shutil
from functools import partial
from pathlib import Path
from typing import Any

from corefweave.config import EFFORTS, Effort, ModelSettings
from corefweave.crossdoc.block_linker import final_scores
from corefweave.crossdoc.decisions import Detected, Trial, tune
from corefweave.crossdoc.description import Description
from corefweave.crossdoc.pairs import join_pairs
from corefweave.crossdoc.scorer import Scorer
from corefweave.crossdoc.system import with_mentions
from corefweave.documents import KINDS, Kind
from corefweave.known_answer import write_known_answer
from corefweave.stages.job import Job
from corefweave.stages.workbench import Workbench
from corefweave.storage import FORMAT_VERSION, read_json, write_json
from corefweave.subtopics import cluster_documents, cut_into_blocks
from corefweave.tables import read_shards, read_table
from corefweave.text.collection import Collection
from corefweave.text.vectors import Vectors

# The scorer's first scores for train are out of fold; the resolver has none that are.
SPLITS: dict[Effort, tuple[str, ...]] = {"fast": ("train", "dev"), "accurate": ("dev",)}


def build(job: Job) -> None:
    job.copy_weights(job.output)
    shutil.copy(_fast_scorer_folder(job) / "scorer-fast.safetensors", job.output)
    bench = Workbench(job)
    decisions = {}
    report: dict[str, Any] = {"tuned_on": SPLITS}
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
    job.report(report)


def _fast_scorer_folder(job: Job) -> Path:
    return job.input("adapted_scorer" if job.config.adapt_scorer else "scorer")


def _figures(trial: Trial) -> dict[str, Any]:
    return {**trial.decision.model_dump(), "conll": trial.conll}


def _tune(bench: Workbench, effort: Effort) -> tuple[dict[Kind, Trial], dict[Kind, list[Trial]]]:
    job, config = bench.job, bench.job.config
    scorer = None
    if config.uses_scorer(effort):
        scorer = Scorer.load(job.output / f"scorer-{effort}.safetensors", config.scorer)
    if effort == "fast":
        path, read, weights = _fast_scorer_folder(job) / "pairs-fast.parquet", None, [0.0]
    else:
        path = job.input("candidates") / "pairs.parquet"
        read = read_shards(job.inputs("pair_scores"), "pairs.parquet")
        weights = config.clustering.resolver_weights
    pairs = join_pairs(bench.pairs_of(split, read_table(path)) for split in SPLITS[effort])
    sites = [site for split in SPLITS[effort] for site in bench.sites_of(split)]

    pairs_at = partial(final_scores, bench.collection, bench.blocks, scorer, pairs, read)
    detected = _detected(bench, scorer) if scorer and effort == "fast" else None
    methods = config.clustering.methods
    return tune(bench.collection, sites, pairs_at, weights, methods, detected)


def _detected(bench: Workbench, scorer: Scorer) -> Detected | None:
    job, config = bench.job, bench.job.config
    gold = [document for document in bench.collection.documents if document.split == "dev"]
    folders = job.scratch, *job.inputs("fast_vectors")
    raw = [document.model_copy(update={"mentions": None}) for document in gold]
    collection = Collection(with_mentions(raw, job.output, config, folders))
    subtopics = cluster_documents(collection, config.subtopics.distance, config.subtopics.days)
    blocks = cut_into_blocks(collection, subtopics, config.subtopics)
    if not blocks:
        return None
    pairs = scorer.first_round(
        collection, blocks, [Vectors(collection, config.fast_encoder, *folders)]
    )
    return Detected(gold, collection, scorer.second_round(collection, blocks, pairs))
