"""Resolve the test split with the exported model, as `corefweave resolve` does, and score it."""

from collections.abc import Hashable, Sequence
from typing import Any

from corefweave.components.links import chains_of
from corefweave.components.pairs.description import Description
from corefweave.components.pairs.heuristics import learn_synonyms, same_lemma_chains
from corefweave.components.subtopics.grouping import number_in_order
from corefweave.config import EFFORTS, Effort
from corefweave.corpora.loading import copy_protocol
from corefweave.documents import Document
from corefweave.formats.jsonl import read_documents, write_documents
from corefweave.model.system import System
from corefweave.results.naming import name_chains, with_chains
from corefweave.scoring.protocol import score
from corefweave.storage.files import read_json
from corefweave.storage.tables import read_table
from corefweave.text.collection import Collection
from corefweave.workflow.context import StageContext


def build(context: StageContext) -> None:
    gold = [
        d for d in read_documents(context.input("corpus") / "documents.jsonl") if d.split == "test"
    ]
    write_documents(context.output / "gold.jsonl", gold)
    collection = Collection(gold)
    subtopic_of = dict(read_table(context.input("subtopics") / "subtopics.parquet").to_numpy())
    subtopics = number_in_order([subtopic_of[document.id] for document in collection.documents])
    description = Description.model_validate(read_json(context.input("model") / "model.json"))
    config = context.config
    # The packaged model, if it is reused, has ECB+'s way of grouping documents.
    settings = description.settings.model_copy(update={"subtopics": config.subtopics})
    description = description.model_copy(update={"settings": settings})
    if config.candidates.filter == "oracle":
        synonyms = learn_synonyms(collection, range(len(collection.mentions)))
        description = description.model_copy(update={"synonyms": synonyms})

    def system(effort: Effort) -> System:
        return System(context.input("model"), description, [context.scratch], effort)

    def chains(effort: Effort, own: Collection, groups: Sequence[int]) -> Sequence[Hashable]:
        links = system(effort).links(own, groups, context.scratch / effort)
        return chains_of(links, len(own.mentions)).tolist()

    def scored(name: str, own: Collection, found: Sequence[Hashable], **how: Any) -> dict[str, Any]:
        predicted = list(with_chains(own, name_chains(own, found)).values())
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
        found = chains(effort, collection, subtopics)
        how = config.candidates.protocol() if effort == "accurate" else {}
        reports[str(effort)] = scored(effort, collection, found, **how)
    found = same_lemma_chains(collection, subtopics)
    reports["lemma_baseline"] = scored(
        "lemma_baseline", collection, found, candidates="same head lemma"
    )
    if "model" not in config.reuse:  # its detector has other corpora's idea of a mention
        texts = [Document(**d.model_dump(include={"id", "text", "date"})) for d in gold]
        raw = Collection(system("fast").with_mentions(texts))
        found = chains("fast", raw, system("fast").subtopics(raw))
        reports["end_to_end"] = scored("end_to_end", raw, found, subtopics="predicted")
    context.report({**reports.pop("accurate"), **reports})
