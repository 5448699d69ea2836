"""Train the discourse resolver on the train split's candidates."""

import pandas as pd

from corefweave.crossdoc.pairs import are_linked
from corefweave.crossdoc.resolver import Discourse, kind_groups, make_examples, train_resolver
from corefweave.discourse.tree import Node
from corefweave.discourse.units import Units
from corefweave.stages.job import Job
from corefweave.stages.tables import read_table
from corefweave.stages.workbench import Workbench
from corefweave.weights import save_weights


def build(job: Job) -> None:
    bench, settings = Workbench(job), job.config.resolver
    discourse, candidates = load_discourse(bench, "train")
    linked = are_linked(bench.collection, candidates[["first", "second"]].to_numpy())
    report = {}
    for name, kinds in kind_groups(settings).items():
        examples = make_examples(candidates, kinds)
        resolver = train_resolver(discourse, examples, linked, settings, bench.run, name=name)
        save_weights(resolver, job.output / f"{name}.safetensors")
        report[name] = {
            "texts": len(examples),
            "pairs": sum(len(example.rows) for example in examples),
        }
    job.report(report)


def load_discourse(bench: Workbench, split: str) -> tuple[Discourse, pd.DataFrame]:
    """What the resolver reads, and one split's candidates with their texts."""
    folder, vectors = bench.job.input("trees"), bench.vectors()
    segments = read_table(folder / "segments.parquet")
    units = Units(vectors, dict(zip(segments.sentence, map(list, segments.starts), strict=True)))
    rows = read_table(folder / "trees.parquet").itertuples(index=False)
    trees = {text: list(map(Node, *fields)) for text, *fields in rows}
    candidates = read_table(bench.job.input("bridges") / "texts.parquet")
    return Discourse(bench.collection, vectors, units, trees), bench.pairs_of(split, candidates)
