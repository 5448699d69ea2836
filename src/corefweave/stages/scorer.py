"""Train a cheap scorer for each effort, and give every train and dev pair a first score."""

from corefweave.crossdoc.features import block_features
from corefweave.crossdoc.pairs import join_pairs
from corefweave.crossdoc.scorer_training import train_scorer
from corefweave.progress import progress
from corefweave.stages.job import Job
from corefweave.stages.workbench import Workbench
from corefweave.tables import PAIRS, write_table
from corefweave.weights import save_weights


def build(job: Job) -> None:
    bench = Workbench(job)
    collection, blocks = bench.collection, bench.blocks_of("train")
    fast = bench.fast_vectors()
    for effort, encodings in (("fast", [fast]), ("accurate", [fast, bench.vectors()])):
        name = f"scorer-{effort}"
        features = [
            block_features(collection, block, encodings)
            for block in progress(blocks, "Pair features")
        ]
        scorer, out_of_fold = train_scorer(
            collection, blocks, features, job.config.scorer, bench.run, name=name
        )
        save_weights(scorer, job.output / f"{name}.safetensors")
        dev = scorer.first_round(collection, bench.blocks_of("dev"), encodings)
        write_table(job.output / f"pairs-{effort}.parquet", join_pairs([out_of_fold, dev]), PAIRS)
