"""Resolve the test split with the exported model, as `corefweave resolve` does, and score it."""

from collections.abc import Hashable, Sequence
from typing import Any

from corefweave.config import EFFORTS, Effort, SubtopicSettings
from corefweave.crossdoc.description import Description
from corefweave.crossdoc.heuristics import same_lemma_chains
from corefweave.crossdoc.system import System
from corefweave.documents import Document
from corefweave.formats.jsonl import read_documents, write_documents
from corefweave.links import chains_of
from corefweave.naming import name_chains, with_chains
from corefweave.scoring.protocol import score
from corefweave.stages.job import Job
from corefweave.storage import read_json
from corefweave.subtopics import cluster_documents, number_in_order
from corefweave.tables import read_table
from corefweave.text.collection import Collection


def build(job: Job) -> None:
    gold = [d for d in read_documents(job.input("corpus") / "documents.jsonl") if d.split == "test"]
    write_documents(job.output / "gold.jsonl", gold)
    collection = Collection(gold)
    subtopic_of = dict(read_table(job.input("subtopics") / "subtopics.parquet").to_numpy())
    subtopics = number_in_order([subtopic_of[document.id] for document in collection.documents])
    description = Description.model_validate(read_json(job.input("model") / "model.json"))
    settings = description.settings

    def system(effort: Effort) -> System:
        return System(job.input("model"), description, [job.scratch], effort)

    def chains(effort: Effort, own: Collection, groups: Sequence[int]) -> Sequence[Hashable]:
        links = system(effort).links(own, groups, job.scratch / effort)
        return chains_of(links, len(own.sites)).tolist()

    def scored(
        name: str, own: Collection, found: Sequence[Hashable], candidates: str, grouping: str
    ) -> dict[str, Any]:
        predicted = list(with_chains(own, name_chains(own, found)).values())
        write_documents(job.output / f"{name}.jsonl", predicted)
        report, without = score(gold, predicted), score(gold, predicted, singletons="drop")
        protocol = {
            "corpus": job.config.corpus.name,
            "split": "test",
            "subtopics": grouping,
            "candidates": candidates,
            "oracle": False,
            "system": name,
        }
        report["protocol"] |= protocol
        without["protocol"] |= protocol
        return {**report, "without_singletons": without}

    grouping = _describe(settings.subtopics)
    reports: dict[str, dict[str, Any]] = {}
    for effort in EFFORTS:
        candidates = "cheap scorer" if settings.uses_scorer(effort) else "lemma heuristic"
        found = chains(effort, collection, subtopics)
        reports[effort] = scored(effort, collection, found, candidates, grouping)
    found = same_lemma_chains(collection, subtopics)
    reports["lemma_baseline"] = scored(
        "lemma_baseline", collection, found, "same head lemma", grouping
    )

    raw = Collection(system("fast").with_mentions([Document(id=d.id, text=d.text) for d in gold]))
    found = chains("fast", raw, cluster_documents(raw, settings.subtopics.distance))
    reports["end_to_end"] = scored("end_to_end", raw, found, "cheap scorer", "predicted")
    job.report({**reports.pop("accurate"), **reports})


def _describe(settings: SubtopicSettings) -> str:
    if settings.method == "kmeans":
        return f"predicted (K-means, K={settings.k or 'the gold count'})"
    return "gold" if settings.method == "gold" else "predicted"
