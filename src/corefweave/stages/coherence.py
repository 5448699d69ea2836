"""Train the R-GCN coherence model, and rank the orders of held-out documents with it."""

import pandas as pd

from corefweave.coherence.graph import Sentences, evaluate_coherence, train_coherence
from corefweave.coherence.orders import Instance
from corefweave.stages.job import Job
from corefweave.stages.workbench import Workbench
from corefweave.tables import read_table
from corefweave.weights import save_weights


def build(job: Job) -> None:
    bench = Workbench(job)
    sentences = Sentences.of(bench.collection, bench.vectors())
    orders = read_table(job.input("orders") / "orders.parquet")
    model = train_coherence(
        sentences, _instances(orders[orders.split == "train"]), job.config.coherence, bench.run
    )
    save_weights(model, job.output / "coherence.safetensors")
    held_out = orders[orders.split == "dev"].groupby("source")
    job.report(
        {
            "dev_ranking_accuracy": {
                source: evaluate_coherence(model, sentences, _instances(own))
                for source, own in held_out
            }
        }
    )


def _instances(orders: pd.DataFrame) -> list[Instance]:
    return list(map(Instance, orders.better, orders.worse))
