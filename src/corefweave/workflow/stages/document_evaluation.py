"""Resolve the ranker's test split from raw text, as `corefweave resolve` does, and score it."""

from corefweave.components.links import chains_of
from corefweave.documents import Document
from corefweave.formats.jsonl import read_documents, write_documents
from corefweave.model.saved import SavedModel
from corefweave.results.naming import name_chains, with_chains
from corefweave.scoring.protocol import score
from corefweave.workflow.context import StageContext


def build(context: StageContext) -> None:
    documents = read_documents(context.input("document_corpus") / "documents.jsonl")
    gold = [document for document in documents if document.split == "test"]
    raw = [Document(id=document.id, text=document.text) for document in gold]
    model = SavedModel(context.input("document_model"))
    collection, links, includes = model.link(raw, "fast", None, context.scratch)
    names = name_chains(collection, chains_of(links, len(collection.mentions)).tolist())
    predicted = list(with_chains(collection, names, includes).values())
    write_documents(context.output / "gold.jsonl", gold)
    write_documents(context.output / "predicted.jsonl", predicted)

    report = score(gold, predicted)
    report["protocol"] |= {"corpus": context.config.document_corpus.name, "split": "test"}
    context.report(report)
