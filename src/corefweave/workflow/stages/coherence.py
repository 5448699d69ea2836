"""The coherence model, its training data, and the bridges that it chooses."""

import numpy as np
import pandas as pd

from corefweave.components.mentions.detector import Detector
from corefweave.components.resolver.cascade import add_texts, dense_sentences
from corefweave.discourse.coherence.choices import Bridger
from corefweave.discourse.coherence.graph import (
    CoherenceModel,
    Sentences,
    evaluate_coherence,
    train_coherence,
)
from corefweave.discourse.coherence.matrices import candidate_sentences, coherence_matrix
from corefweave.discourse.coherence.nsp import entailment_model, next_sentence_model, train_nsp
from corefweave.discourse.coherence.orders import (
    Instance,
    borrowed,
    cross_document,
    ranking_accuracy,
    within_document,
)
from corefweave.errors import CorefweaveError
from corefweave.nn.weights import load_weights, save_weights
from corefweave.storage.progress import progress
from corefweave.storage.tables import MATRIX, ORDERS, TEXTS, read_table, write_table
from corefweave.text.collection import Block
from corefweave.workflow.context import StageContext
from corefweave.workflow.graph import Stage
from corefweave.workflow.training_data import TrainingData


@Stage(inputs="corpus subtopics", settings="nsp seed", minutes=60)
def nsp(context: StageContext) -> None:
    """Fine-tune next-sentence prediction on within-document orders."""
    data, settings = TrainingData(context), context.config.nsp
    train, dev = (
        within_document(data.collection, data.blocks_of(split), count, 2, context.config.seed)
        for split, count in (("train", settings.examples), ("dev", settings.examples // 3 + 1))
    )
    model = train_nsp(data.collection, train, settings, data.run)
    save_weights(model, context.output / "nsp.safetensors")
    accuracy = ranking_accuracy(*model.scores(data.collection, dev))
    context.report({"dev": {"instances": len(dev), "ranking_accuracy": accuracy}})


@Stage(inputs="corpus subtopics nsp", settings="orders nsp seed", only_if={"nsp": "orders.use_nsp"})
def orders(context: StageContext) -> None:
    """Make the coherence model's instances: within documents, and across them."""
    data, settings, seed = TrainingData(context), context.config.orders, context.config.seed
    judge = entailment_model(settings.nli) if settings.nli else None
    if context.reads("nsp"):
        judge = next_sentence_model(context.config.nsp)
        load_weights(judge, context.input("nsp") / "nsp.safetensors").encoder.merge_adapters()
    rows: list[tuple] = []
    for split, divisor in (("train", 1), ("dev", 5)):
        source, shape = (data.collection, data.blocks_of(split)), (settings.longest, seed)
        across = cross_document(*source, settings.cross_document // divisor, *shape)
        made = {
            "within_document": within_document(
                *source, settings.within_document // divisor + 1, *shape
            ),
            "cross_document": judge.rank(data.collection, across) if judge else [],
            "borrowed": borrowed(*source, settings.borrowed // divisor, *shape),
        }
        rows += [(split, name, *instance) for name in made for instance in made[name]]
    write_table(context.output / "orders.parquet", rows, ORDERS)


@Stage(inputs="corpus vectors orders", settings="coherence discourse_encoder seed")
def coherence(context: StageContext) -> None:
    """Train the R-GCN coherence model, and rank the orders of held-out documents with it."""
    data = TrainingData(context)
    sentences = Sentences.of(data.collection, data.vectors)
    orders = read_table(context.input("orders") / "orders.parquet")
    model = train_coherence(
        sentences, _instances(orders[orders.split == "train"]), context.config.coherence, data.run
    )
    save_weights(model, context.output / "coherence.safetensors")
    held_out = orders[orders.split == "dev"].groupby("source")
    scores = {
        source: evaluate_coherence(model, sentences, _instances(rows)) for source, rows in held_out
    }
    context.report({"dev_ranking_accuracy": scores})


def _instances(orders: pd.DataFrame) -> list[Instance]:
    return list(map(Instance, orders.better, orders.worse))


@Stage(
    inputs="corpus subtopics vectors coherence",
    settings="matrices coherence discourse_encoder shards",
)
def matrices(context: StageContext) -> None:
    """Score every ordered pair of candidate sentences, into one Parquet matrix per block."""
    data = TrainingData(context)
    vectors = data.vectors
    sentences = Sentences.of(data.collection, vectors)
    model = CoherenceModel(vectors.width, context.config.coherence)
    load_weights(model, context.input("coherence") / "coherence.safetensors")
    for block in progress(context.share(data.blocks), "Scoring sentence pairs"):
        chosen = candidate_sentences(
            data.collection, sentences, block, context.config.matrices.pool
        )
        rows = zip(chosen, coherence_matrix(model, sentences, chosen), strict=True)
        write_table(context.output / f"{block.number}.parquet", list(rows), MATRIX)


@Stage(
    inputs="corpus subtopics fast_vectors vectors matrices detector candidates",
    settings="bridges matrices detector fast_encoder discourse_encoder",
    only_if={"matrices": "bridges.use_coherence", "detector": "bridges.without"},
    gpu=0,
    minutes=10,
)
def bridges(context: StageContext) -> None:
    """Find each candidate sentence pair's bridge."""
    data, config = TrainingData(context), context.config
    candidates = read_table(context.input("candidates") / "candidates.parquet")
    if data.pairs_of("train", candidates).empty:
        raise CorefweaveError("No training pair is a candidate. Lower candidates.floor.")

    def stored_matrix(block: Block, chosen: list[int]) -> np.ndarray:
        (path,) = (
            p for shard in context.inputs("matrices") for p in shard.glob(f"{block.number}.parquet")
        )
        table = read_table(path)
        assert table.sentence.tolist() == chosen, f"{path} is of other sentences"
        return np.array(table.coherence.tolist(), np.float32)

    collection, fast = data.collection, data.fast_vectors
    barred: set[int] = set()
    if config.bridges.without:
        detector = Detector.load(context.input("detector"), config.detector, config.fast_encoder)
        barred = dense_sentences(detector, config.bridges.without, collection, fast)
    bridger = Bridger(collection, fast, data.vectors, config, stored_matrix, barred)
    texts = add_texts(bridger, data.blocks, candidates)
    write_table(context.output / "texts.parquet", texts, TEXTS)
