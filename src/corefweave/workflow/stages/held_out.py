"""For an experiment: the documents to be scored, their subtopics, and the lemma baseline."""

import pandas as pd

from corefweave.components.pairs.heuristics import same_lemma_chains
from corefweave.components.subtopics.grouping import group_documents
from corefweave.formats.jsonl import write_documents
from corefweave.storage.tables import SUBTOPICS, write_table
from corefweave.text.collection import Collection
from corefweave.workflow.context import StageContext
from corefweave.workflow.experiments.outcomes import chain_scores
from corefweave.workflow.experiments.settings import held_out_of
from corefweave.workflow.stages.labelled import read_corpus


def build(context: StageContext) -> None:
    settings = held_out_of(context.config)
    documents = read_corpus(settings.corpus, "corpus", context.config.data_dir)
    collection = Collection(d for d in documents if d.split == settings.split)
    if settings.sample:  # the first by the digest of their text
        gold = pd.Series([getattr(d, "subtopic", "") for d in collection.documents])
        kept = gold.groupby(gold).head(settings.sample).index
        collection = Collection(collection.documents[number] for number in kept)
    write_documents(context.output / "documents.jsonl", collection.documents)

    subtopics = group_documents(collection, settings.subtopics, settings.seed)
    subtopic_of = {d.id: own for d, own in zip(collection.documents, subtopics, strict=True)}
    write_table(context.output / "subtopics.parquet", list(subtopic_of.items()), SUBTOPICS)
    chains, mentions = same_lemma_chains(collection, subtopics), range(len(collection.mentions))
    context.report({"systems": {"lemma": chain_scores(collection, mentions, chains)}})
