"""Resolve the ranker's test split from raw text, as `corefweave resolve` does, and score it."""

from corefweave.documents import Document
from corefweave.formats.jsonl import read_documents, write_documents
from corefweave.links import chains_of
from corefweave.naming import name_chains, with_chains
from corefweave.saved import SavedModel
from corefweave.scoring.protocol import score
from corefweave.stages.job import Job


def build(job: Job) -> None:
    documents = read_documents(job.input("document_corpus") / "documents.jsonl")
    gold = [document for document in documents if document.split == "test"]
    raw = [Document(id=document.id, text=document.text) for document in gold]
    model = SavedModel(job.input("document_model"))
    collection, links, includes = model.link(raw, "fast", None, job.scratch)
    names = name_chains(collection, chains_of(links, len(collection.sites)).tolist())
    predicted = list(with_chains(collection, names, includes).values())
    write_documents(job.output / "gold.jsonl", gold)
    write_documents(job.output / "predicted.jsonl", predicted)

    report = score(gold, predicted)
    report["protocol"] |= {"corpus": job.config.document_corpus.name, "split": "test"}
    job.report(report)
