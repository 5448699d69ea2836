"""Train the discourse resolver on the train split's candidates."""

import pandas as pd

from corefweave.components.pairs.resolver import Discourse, kind_groups, train_resolver
from corefweave.discourse.units import Units
from corefweave.nn.weights import save_weights
from corefweave.storage.tables import read_table
from corefweave.workflow.context import StageContext
from corefweave.workflow.stages.tree_tables import read_trees
from corefweave.workflow.training_data import TrainingData


def build(context: StageContext) -> None:
    data, settings = TrainingData(context), context.config.resolver
    discourse, candidates = load_discourse(data, "train")
    for name in kind_groups(settings):
        resolver = train_resolver(discourse, candidates, settings, data.run, name=name)
        save_weights(resolver, context.output / f"{name}.safetensors")
    context.report({"training_texts": candidates.text.nunique(), "training_pairs": len(candidates)})


def load_discourse(data: TrainingData, split: str) -> tuple[Discourse, pd.DataFrame]:
    """What the resolver reads, and one split's candidates with their texts."""
    context = data.context
    segments, trees = (
        read_trees(context.inputs("trees")) if context.config.resolver.tree else ({}, {})
    )
    vectors = data.vectors()
    units = Units(vectors, segments)
    candidates = read_table(context.input("bridges") / "texts.parquet")
    return Discourse(data.collection, vectors, units, trees), data.pairs_of(split, candidates)
