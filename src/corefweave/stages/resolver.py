"""Train the discourse resolver on the train split's candidates."""

import pandas as pd

from corefweave.crossdoc.resolver import Discourse, kind_groups, train_resolver
from corefweave.discourse.units import Units
from corefweave.stages.job import Job
from corefweave.stages.tree_tables import read_trees
from corefweave.stages.workbench import Workbench
from corefweave.tables import read_table
from corefweave.weights import save_weights


def build(job: Job) -> None:
    bench, settings = Workbench(job), job.config.resolver
    discourse, candidates = load_discourse(bench, "train")
    for name in kind_groups(settings):
        resolver = train_resolver(discourse, candidates, settings, bench.run, name=name)
        save_weights(resolver, job.output / f"{name}.safetensors")
    job.report({"training_texts": candidates.text.nunique(), "training_pairs": len(candidates)})


def load_discourse(bench: Workbench, split: str) -> tuple[Discourse, pd.DataFrame]:
    """What the resolver reads, and one split's candidates with their texts."""
    job = bench.job
    segments, trees = read_trees(job.inputs("trees")) if job.config.resolver.tree else ({}, {})
    vectors = bench.vectors()
    units = Units(vectors, segments)
    candidates = read_table(job.input("bridges") / "texts.parquet")
    return Discourse(bench.collection, vectors, units, trees), bench.pairs_of(split, candidates)
