"""Train the discourse resolver on the train split's candidates."""

import pandas as pd

from corefweave.crossdoc.resolver import Discourse, kind_groups, train_resolver
from corefweave.discourse.tree import Node
from corefweave.discourse.units import Units
from corefweave.stages.job import Job
from corefweave.stages.tables import read_table
from corefweave.stages.workbench import Workbench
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
    folder, vectors = bench.job.input("trees"), bench.vectors()
    segments = read_table(folder / "segments.parquet")
    units = Units(vectors, dict(zip(segments.sentence, map(list, segments.starts), strict=True)))
    rows = read_table(folder / "trees.parquet").itertuples(index=False)
    trees = {text: list(map(Node, *fields)) for text, *fields in rows}
    candidates = read_table(bench.job.input("bridges") / "texts.parquet")
    return Discourse(bench.collection, vectors, units, trees), bench.pairs_of(split, candidates)
