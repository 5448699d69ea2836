"""Tune the clustering, and export the folder that `corefweave resolve --model` takes."""

import shutil
from functools import partial
from pathlib import Path
from typing import Any

from corefweave.components.pairs.block_linker import final_scores
from corefweave.components.pairs.decisions import Detected, Trial, tune
from corefweave.components.pairs.description import Description
from corefweave.components.pairs.scorer import Scorer
from corefweave.components.pairs.table import join_pairs
from corefweave.components.subtopics.grouping import cluster_documents, cut_into_blocks
from corefweave.config import EFFORTS, Effort, ModelSettings
from corefweave.documents import KINDS, Kind
from corefweave.encoders.vectors import Vectors
from corefweave.model.known_answer import write_known_answer
from corefweave.model.system import with_mentions
from corefweave.storage.files import FORMAT_VERSION, read_json, write_json
from corefweave.storage.tables import read_shards, read_table
from corefweave.text.collection import Collection
from corefweave.workflow.context import StageContext
from corefweave.workflow.training_data import TrainingData

# The scorer's first scores for train are out of fold; the resolver has none that are.
SPLITS: dict[Effort, tuple[str, ...]] = {"fast": ("train", "dev"), "accurate": ("dev",)}


def build(context: StageContext) -> None:
    context.copy_weights(context.output)
    shutil.copy(_fast_scorer_folder(context) / "scorer-fast.safetensors", context.output)
    data = TrainingData(context)
    decisions = {}
    report: dict[str, Any] = {"tuned_on": SPLITS}
    for effort in EFFORTS:
        chosen, rivals = _tune(data, effort)
        decisions[effort] = {kind: trial.decision for kind, trial in chosen.items()}
        report[effort] = {
            kind: {**_figures(chosen[kind]), "tried": list(map(_figures, rivals[kind]))}
            for kind in KINDS
        }
    description = Description(
        format_version=FORMAT_VERSION,
        settings=ModelSettings(
            **context.config.model_dump(include=set(ModelSettings.model_fields))
        ),
        decisions=decisions,
        synonyms=read_json(context.input("candidates") / "synonyms.json"),
    )
    write_json(context.output / "model.json", description.model_dump(mode="json"))
    write_known_answer(context.output)
    context.report(report)


def _fast_scorer_folder(context: StageContext) -> Path:
    return context.input("adapted_scorer" if context.config.adapt_scorer else "scorer")


def _figures(trial: Trial) -> dict[str, Any]:
    return {**trial.decision.model_dump(), "conll": trial.conll}


def _tune(data: TrainingData, effort: Effort) -> tuple[dict[Kind, Trial], dict[Kind, list[Trial]]]:
    context, config = data.context, data.context.config
    scorer = None
    if config.uses_scorer(effort):
        scorer = Scorer.load(context.output / f"scorer-{effort}.safetensors", config.scorer)
    if effort == "fast":
        path, read, weights = _fast_scorer_folder(context) / "pairs-fast.parquet", None, [0.0]
    else:
        path = context.input("candidates") / "pairs.parquet"
        read = read_shards(context.inputs("pair_scores"), "pairs.parquet")
        weights = config.clustering.resolver_weights
    pairs = join_pairs(data.pairs_of(split, read_table(path)) for split in SPLITS[effort])
    mentions = [mention for split in SPLITS[effort] for mention in data.mentions_of(split)]

    pairs_at = partial(final_scores, data.collection, data.blocks, scorer, pairs, read)
    detected = _detected(data, scorer) if scorer and effort == "fast" else None
    methods = config.clustering.methods
    return tune(data.collection, mentions, pairs_at, weights, methods, detected)


def _detected(data: TrainingData, scorer: Scorer) -> Detected | None:
    context, config = data.context, data.context.config
    gold = [document for document in data.collection.documents if document.split == "dev"]
    folders = context.scratch, *context.inputs("fast_vectors")
    raw = [document.model_copy(update={"mentions": None}) for document in gold]
    collection = Collection(with_mentions(raw, context.output, config, folders))
    subtopics = cluster_documents(collection, config.subtopics.distance, config.subtopics.days)
    blocks = cut_into_blocks(collection, subtopics, config.subtopics)
    if not blocks:
        return None
    pairs = scorer.first_round(
        collection, blocks, [Vectors(collection, config.fast_encoder, *folders)]
    )
    return Detected(gold, collection, scorer.second_round(collection, blocks, pairs))
