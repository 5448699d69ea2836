"""For an experiment: the documents to be scored, their subtopics, and the lemma baseline."""

import pandas as pd

from corefweave.crossdoc.heuristics import same_lemma_chains
from corefweave.experiments.outcomes import chain_scores
from corefweave.experiments.settings import held_out_of
from corefweave.formats.jsonl import write_documents
from corefweave.stages.job import Job
from corefweave.stages.labelled import read_corpus
from corefweave.subtopics import group_documents
from corefweave.tables import SUBTOPICS, write_table
from corefweave.text.collection import Collection


def build(job: Job) -> None:
    settings = held_out_of(job.config)
    documents = read_corpus(settings.corpus, "corpus", job.config.data_dir)
    collection = Collection(d for d in documents if d.split == settings.split)
    if settings.sample:  # the first by the digest of their text
        gold = pd.Series([getattr(d, "subtopic", "") for d in collection.documents])
        kept = gold.groupby(gold).head(settings.sample).index
        collection = Collection(collection.documents[number] for number in kept)
    write_documents(job.output / "documents.jsonl", collection.documents)

    subtopics = group_documents(collection, settings.subtopics, settings.seed)
    subtopic_of = {d.id: own for d, own in zip(collection.documents, subtopics, strict=True)}
    write_table(job.output / "subtopics.parquet", list(subtopic_of.items()), SUBTOPICS)
    chains, sites = same_lemma_chains(collection, subtopics), range(len(collection.sites))
    job.report({"systems": {"lemma": chain_scores(collection, sites, chains)}})
