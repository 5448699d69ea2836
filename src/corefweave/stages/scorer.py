"""Train a cheap scorer for each effort, and give every train and dev pair a first score."""

from corefweave.crossdoc.pairs import join_pairs
from corefweave.crossdoc.scorer import Scorer
from corefweave.crossdoc.scorer_training import make_samples, out_of_fold, train_scorer
from corefweave.stages.job import Job
from corefweave.stages.workbench import Workbench
from corefweave.tables import PAIRS, write_table
from corefweave.weights import save_weights


def build(job: Job) -> None:
    bench, settings = Workbench(job), job.config.scorer
    collection, blocks = bench.collection, bench.blocks_of("train")
    fast = bench.fast_vectors()
    for effort, encodings in (("fast", [fast]), ("accurate", [fast, bench.vectors()])):
        name = f"scorer-{effort}"
        samples = make_samples(collection, blocks, encodings)
        path = job.output / f"{name}.safetensors"
        if "scorer" in job.config.reuse:
            scorer = Scorer.load(path, settings)
        else:
            scorer = train_scorer(samples, settings, bench.run, name=name)
        train = out_of_fold(samples, scorer.first)
        save_weights(scorer, path)
        dev = scorer.first_round(collection, bench.blocks_of("dev"), encodings)
        write_table(job.output / f"pairs-{effort}.parquet", join_pairs([*train, dev]), PAIRS)
