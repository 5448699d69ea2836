"""Tuning and exporting the cross-document model, and scoring it on test."""

import shutil
from collections.abc import Hashable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from corefweave.components.base import ModelFiles, Runtime
from corefweave.components.linking.table import join_pairs
from corefweave.components.mentions.component import MentionDetector
from corefweave.components.pairs.block_linker import final_scores
from corefweave.components.pairs.decisions import Detected, Trial, tune
from corefweave.components.pairs.heuristics import learn_synonyms, same_lemma_chains
from corefweave.components.pairs.scorer import Scorer
from corefweave.components.pairs.training import block_folds
from corefweave.components.state import State
from corefweave.components.subtopics.grouping import (
    cluster_documents,
    cut_into_blocks,
    number_in_order,
)
from corefweave.config import EFFORTS, Effort, ModelSettings
from corefweave.corpora.loading import copy_protocol
from corefweave.documents import KINDS, Document, Kind
from corefweave.encoders.hub import can_export
from corefweave.formats.jsonl import write_documents
from corefweave.model.description import read_description, write_description
from corefweave.model.known_answer import write_known_answer
from corefweave.model.pipeline import Pipeline
from corefweave.results.naming import name_chains, with_chains
from corefweave.scoring.protocol import score
from corefweave.storage.files import read_json
from corefweave.storage.tables import read_shards, read_table
from corefweave.text.collection import Collection
from corefweave.workflow.context import StageContext
from corefweave.workflow.graph import Stage
from corefweave.workflow.training_data import TrainingData, stored_subtopics

# The scorer's scores for train are out of fold; the resolver has none that are.
TUNED_ON: dict[Effort, tuple[str, ...]] = {"fast": ("train", "dev"), "accurate": ("dev",)}


@Stage(
    inputs="corpus subtopics fast_vectors coherence detector scorer adapted_scorer joiner "
    "candidates parser resolver pair_scores",
    settings="clustering fast_encoder discourse_encoder subtopics coherence matrices bridges "
    "parser detector scorer adapt_scorer candidates resolver",
    only_if={
        "coherence": "bridges.use_coherence",
        "adapted_scorer": "adapt_scorer",
        "parser": "uses_parser",
    },
)
def model(context: StageContext) -> None:
    """Tune the clustering, and export the folder that `corefweave resolve --model` takes."""
    context.copy_weights(context.output)
    shutil.copy(_fast_scorer_folder(context) / "scorer-fast.safetensors", context.output)
    data = TrainingData(context)
    decisions = {}
    report: dict[str, Any] = {"tuned_on": TUNED_ON}
    for effort in EFFORTS:
        chosen, rivals = _tune(data, effort)
        decisions[effort] = {kind: trial.decision for kind, trial in chosen.items()}
        report[effort] = {
            kind: {**_figures(chosen[kind]), "tried": list(map(_figures, rivals[kind]))}
            for kind in KINDS
        }
    settings = context.config.model_dump(mode="json", include=set(ModelSettings.model_fields))
    synonyms = read_json(context.input("candidates") / "synonyms.json")
    resolver = context.config.resolver
    encoder = resolver.whole_encoder or context.config.discourse_encoder.name
    in_int8 = resolver.int8 and resolver.is_whole and can_export(encoder)
    write_description(
        context.output,
        "collection",
        settings,
        decisions=decisions,
        synonyms=synonyms,
        int8_on_first_use=["accurate"] if in_int8 else [],
    )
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
        scorer = Scorer.load(context.output / f"scorer-{effort}.safetensors")
    if effort == "fast":
        path, read, weights = _fast_scorer_folder(context) / "pairs-fast.parquet", None, [0.0]
    else:
        path = context.input("candidates") / "pairs.parquet"
        read = read_shards(context.inputs("pair_scores"), "pairs.parquet")
        weights = config.clustering.resolver_weights
    pairs = join_pairs(data.pairs_of(split, read_table(path)) for split in TUNED_ON[effort])
    mentions = [mention for split in TUNED_ON[effort] for mention in data.mentions_of(split)]

    folds = block_folds(data.collection, data.blocks_of("train"), config.scorer.folds)
    pairs_at = partial(final_scores, data.collection, data.blocks, scorer, pairs, read, folds=folds)
    detected = _detected(data, scorer) if scorer and effort == "fast" else None
    methods = config.clustering.methods
    return tune(data.collection, mentions, pairs_at, weights, methods, detected)


def _detected(data: TrainingData, scorer: Scorer) -> Detected | None:
    context, config = data.context, data.context.config
    gold = [document for document in data.collection.documents if document.split == "dev"]
    raw = State.start((d.model_copy(update={"mentions": None}) for d in gold), context.language)
    files = ModelFiles(context.output, {"settings": config.model_dump()})
    runtime = Runtime([context.scratch, *context.inputs("fast_vectors")], context.scratch)
    collection = MentionDetector(files, "fast")(raw, runtime).collection
    subtopics = cluster_documents(collection, config.subtopics)
    blocks = cut_into_blocks(collection, subtopics, config.subtopics)
    if not blocks:
        return None
    pairs = scorer.first_round(
        collection, blocks, [runtime.vectors(collection, config.fast_encoder)]
    )
    return Detected(gold, collection, scorer.second_round(collection, blocks, pairs))


@Stage(
    inputs="corpus subtopics model",
    settings="corpus subtopics candidates",
    ends="collection",
    mem_mb=6000,
    minutes=60,
)
def evaluation(context: StageContext) -> None:
    """Resolve test with the exported model, as `corefweave resolve` does, and score it."""
    gold, config = [d for d in context.documents() if d.split == "test"], context.config
    write_documents(context.output / "gold.jsonl", gold)
    given = State.start(gold, context.language)
    collection = given.collection
    subtopics = number_in_order(stored_subtopics(context, collection, "subtopics"))
    description = read_description(context.input("model"))
    # The packaged model, if it is reused, has ECB+'s way of grouping documents.
    changes: dict[str, Any] = {
        "settings": description.settings | config.model_dump(include={"subtopics"})
    }
    if config.candidates.filter == "oracle":
        changes["synonyms"] = learn_synonyms(collection, range(len(collection.mentions)))
    description = description.model_copy(update=changes)
    models = {effort: Pipeline(context.input("model"), description, effort) for effort in EFFORTS}

    def scored(
        name: str, resolved: Collection, found: Sequence[Hashable], **how: Any
    ) -> dict[str, Any]:
        predicted = list(with_chains(resolved, name_chains(resolved, found)).values())
        write_documents(context.output / f"{name}.jsonl", predicted)
        report, without = score(gold, predicted), score(gold, predicted, singletons="drop")
        protocol = {
            "corpus": config.corpus.name,
            "split": "test",
            "subtopics": config.subtopics.protocol(),
            "candidates": "cheap scorer",
            "oracle": False,
            "system": name,
            **copy_protocol(config.corpus.name, config.data_dir),
            **({"reused from the packaged model": config.reuse} if config.reuse else {}),
            **how,
        }
        report["protocol"] |= protocol
        without["protocol"] |= protocol
        return {**report, "without_singletons": without}

    reports = {}
    for effort in EFFORTS:
        state = models[effort].resolve(
            given.add(documents={"subtopic": subtopics}), context.scratch
        )
        how = config.candidates.protocol() if effort == "accurate" else {}
        reports[str(effort)] = scored(effort, state.collection, state.chains().tolist(), **how)
    found = same_lemma_chains(collection, subtopics)
    reports["lemma_baseline"] = scored(
        "lemma_baseline", collection, found, candidates="same head lemma"
    )
    if "model" not in config.reuse:  # its detector has other corpora's idea of a mention
        texts = [Document(**d.model_dump(include={"id", "text", "date"})) for d in gold]
        state = models["fast"].resolve(texts, context.scratch)
        raw, found = state.collection, state.chains().tolist()
        reports["end_to_end"] = scored("end_to_end", raw, found, subtopics="predicted")
    context.report({**reports.pop("accurate"), **reports})
