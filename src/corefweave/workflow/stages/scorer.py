"""Train a cheap scorer for each effort, and give every train and dev pair a first score."""

from corefweave.components.pairs.scorer import Scorer
from corefweave.components.pairs.scorer_training import make_samples, out_of_fold, train_scorer
from corefweave.components.pairs.table import join_pairs
from corefweave.nn.weights import save_weights
from corefweave.storage.tables import PAIRS, write_table
from corefweave.workflow.context import StageContext
from corefweave.workflow.training_data import TrainingData


def build(context: StageContext) -> None:
    data, settings = TrainingData(context), context.config.scorer
    collection, blocks = data.collection, data.blocks_of("train")
    fast = data.fast_vectors()
    for effort, encodings in (("fast", [fast]), ("accurate", [fast, data.vectors()])):
        name = f"scorer-{effort}"
        samples = make_samples(collection, blocks, encodings)
        path = context.output / f"{name}.safetensors"
        if "scorer" in context.config.reuse:
            scorer = Scorer.load(path, settings)
        else:
            scorer = train_scorer(samples, settings, data.run, name=name)
        train = out_of_fold(samples, scorer.first)
        save_weights(scorer, path)
        dev = scorer.first_round(collection, data.blocks_of("dev"), encodings)
        write_table(context.output / f"pairs-{effort}.parquet", join_pairs([*train, dev]), PAIRS)
