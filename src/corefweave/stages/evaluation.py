"""Resolve the test split with the exported model, as `corefweave resolve` does, and score it."""

from collections.abc import Hashable, Sequence
from typing import Any

from corefweave.config import EFFORTS, SubtopicSettings
from corefweave.crossdoc.heuristics import same_lemma_chains
from corefweave.crossdoc.system import System
from corefweave.formats.jsonl import read_documents, write_documents
from corefweave.scoring.protocol import score
from corefweave.stages.job import Job
from corefweave.stages.tables import read_table
from corefweave.subtopics import number_in_order
from corefweave.text.collection import Collection


def build(job: Job) -> None:
    gold = [d for d in read_documents(job.input("corpus") / "documents.jsonl") if d.split == "test"]
    write_documents(job.output / "gold.jsonl", gold)
    collection = Collection(gold)
    subtopic_of = dict(read_table(job.input("subtopics") / "subtopics.parquet").to_numpy())
    subtopics = number_in_order([subtopic_of[document.id] for document in collection.documents])
    system = System.load(job.input("model"))

    def scored(name: str, chains: Sequence[Hashable], candidates: str) -> dict[str, Any]:
        predicted = list(collection.with_chains(chains).values())
        write_documents(job.output / f"{name}.jsonl", predicted)
        report, without = score(gold, predicted), score(gold, predicted, singletons="drop")
        report["protocol"] |= {
            "corpus": job.config.corpus.name,
            "split": "test",
            "subtopics": _describe(system.settings.subtopics),
            "candidates": candidates,
            "oracle": False,
            "system": name,
        }
        del without["protocol"]
        return {**report, "without_singletons": without}

    reports = {
        effort: scored(
            effort,
            system.chains(collection, subtopics, effort, job.scratch),
            "cheap scorer" if system.settings.uses_scorer(effort) else "lemma heuristic",
        )
        for effort in EFFORTS
    }
    baseline = scored("lemma_baseline", same_lemma_chains(collection, subtopics), "same head lemma")
    job.report({**reports["accurate"], "fast": reports["fast"], "lemma_baseline": baseline})


def _describe(settings: SubtopicSettings) -> str:
    if settings.method == "kmeans":
        return f"predicted (K-means, K={settings.k or 'the gold count'})"
    return "gold" if settings.method == "gold" else "predicted"
