"""Train the R-GCN coherence model, and rank the orders of held-out documents with it."""

import pandas as pd

from corefweave.discourse.coherence.graph import Sentences, evaluate_coherence, train_coherence
from corefweave.discourse.coherence.orders import Instance
from corefweave.nn.weights import save_weights
from corefweave.storage.tables import read_table
from corefweave.workflow.context import StageContext
from corefweave.workflow.training_data import TrainingData


def build(context: StageContext) -> None:
    data = TrainingData(context)
    sentences = Sentences.of(data.collection, data.vectors())
    orders = read_table(context.input("orders") / "orders.parquet")
    model = train_coherence(
        sentences, _instances(orders[orders.split == "train"]), context.config.coherence, data.run
    )
    save_weights(model, context.output / "coherence.safetensors")
    held_out = orders[orders.split == "dev"].groupby("source")
    context.report(
        {
            "dev_ranking_accuracy": {
                source: evaluate_coherence(model, sentences, _instances(own))
                for source, own in held_out
            }
        }
    )


def _instances(orders: pd.DataFrame) -> list[Instance]:
    return list(map(Instance, orders.better, orders.worse))
