"""Train the `fast` scorer under three seeds, tune each on dev, and score it on ECB+ test.

Run it in the folder where the workflow has built the `ecbplus` preset.
"""

import tempfile
from pathlib import Path
from statistics import mean, stdev

from common import conll, show

from corefweave import read_documents
from corefweave.config import load_config
from corefweave.crossdoc.decisions import best_threshold, decide
from corefweave.crossdoc.features import block_features
from corefweave.crossdoc.scorer_training import train_scorer
from corefweave.documents import KINDS
from corefweave.naming import name_chains, with_chains
from corefweave.stages.job import Job
from corefweave.stages.workbench import Workbench
from corefweave.storage import cache_folder
from corefweave.subtopics import cluster_documents, make_blocks
from corefweave.text.collection import Collection
from corefweave.text.vectors import Vectors
from corefweave.training import Run
from corefweave.weights import save_weights


def both_rounds(scorer, collection, blocks, encodings):
    return scorer.second_round(
        collection, blocks, scorer.first_round(collection, blocks, encodings)
    )


def main(scratch):
    config = load_config({"preset": "ecbplus"})
    bench = Workbench(Job("scorer", config, scratch, scratch))
    encodings, blocks = [bench.fast_vectors()], bench.blocks_of("train")
    features = [block_features(bench.collection, block, encodings) for block in blocks]
    gold = [
        d
        for d in read_documents(bench.job.input("corpus") / "documents.jsonl")
        if d.split == "test"
    ]
    test = Collection(gold)
    test_blocks = make_blocks(
        test, cluster_documents(test, config.subtopics.distance), config.subtopics.block_mentions
    )
    test_encodings = [Vectors(test, config.fast_encoder, cache_folder() / "vectors")]

    runs = []
    for seed in range(3):
        scorer, _ = train_scorer(
            bench.collection, blocks, features, config.scorer, Run(seed), name="scorer"
        )
        save_weights(scorer, scratch / "weights")  # rounds them, as the workflow does
        dev = both_rounds(scorer, bench.collection, bench.blocks_of("dev"), encodings)
        decisions = {
            kind: best_threshold(
                bench.collection, bench.sites_of("dev"), dev, kind, "average_link", 0
            ).decision
            for kind in KINDS
        }
        chains = decide(test, both_rounds(scorer, test, test_blocks, test_encodings), decisions)
        runs.append(conll(gold, list(with_chains(test, name_chains(test, chains)).values())))
        show(f"seed {seed}", runs[-1])
    for summary in (mean, stdev):
        show(summary.__name__, {kind: summary(run[kind] for run in runs) for kind in runs[0]})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
