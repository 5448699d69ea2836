"""Score an ECB+ model's entities alone, and joined across subtopics by the step for names.

It reads what the preset's `evaluation` stage wrote. For each name that the default model finds, the
chains that hold most of its mentions in each subtopic become one.
"""

import argparse
from pathlib import Path

import pandas as pd
from common import conll, show

from corefweave import read_documents
from corefweave.components.agglomeration import components
from corefweave.components.subtopics.grouping import cluster_documents
from corefweave.model.description import read_description
from corefweave.model.pipeline import Pipeline
from corefweave.model.shipped import NEWS
from corefweave.results.naming import name_chains, with_chains
from corefweave.text.collection import Collection
from corefweave.workflow.configuring import load_config


def named_mentions(documents):
    """The entity of each mention that is a name, by its key."""
    steps = ["head_ranker_with_events", "stories", "names"]
    state = Pipeline(NEWS, read_description(NEWS), only=steps).resolve(documents, None)
    names, entities = (state.mention_attributes[key] for key in ("name", "named"))
    rows = zip(state.collection.mention_keys(), names, entities, strict=True)
    return {key: entity for key, name, entity in rows if name and entity >= 0}


def joined(collection, subtopics, named):
    chains, distinct = pd.factorize(pd.Series(collection.gold_chains()))
    mentions = pd.DataFrame(
        {
            "entity": [named.get(key) for key in collection.mention_keys()],
            "subtopic": [subtopics[mention.document] for mention in collection.mentions],
            "chain": chains,
        }
    )
    usual = mentions.groupby(["entity", "subtopic"]).chain.agg(lambda some: some.mode()[0])
    links = zip(usual, usual.groupby("entity").transform("first"), strict=True)
    merged = components(len(distinct), list(links))[chains].tolist()
    return list(with_chains(collection, name_chains(collection, merged)).values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", default="ecbplus")
    preset = parser.parse_args().preset
    folder = Path("results", preset, "evaluation")
    gold, predicted = (read_documents(folder / f"{name}.jsonl") for name in ("gold", "accurate"))
    collection = Collection(predicted)
    subtopics = cluster_documents(collection, load_config({"preset": preset}).subtopics)
    show("alone", conll(gold, predicted))
    show("with names", conll(gold, joined(collection, subtopics, named_mentions(gold))))
