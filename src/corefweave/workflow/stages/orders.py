"""Make the coherence model's instances: within documents, and across them as a model ranks them."""

from corefweave.discourse.coherence.nsp import entailment_model, next_sentence_model
from corefweave.discourse.coherence.orders import cross_document, within_document
from corefweave.nn.weights import load_weights
from corefweave.storage.tables import ORDERS, write_table
from corefweave.workflow.context import StageContext
from corefweave.workflow.training_data import TrainingData


def build(context: StageContext) -> None:
    data, settings, seed = TrainingData(context), context.config.orders, context.config.seed
    if settings.nli:
        judge = entailment_model(settings.nli)
    else:
        judge = next_sentence_model(context.config.nsp)
        load_weights(judge, context.input("nsp") / "nsp.safetensors").encoder.merge_adapters()
    rows: list[tuple] = []
    for split, divisor in (("train", 1), ("dev", 5)):
        source = data.collection, data.blocks_of(split)
        within = within_document(
            *source, settings.within_document // divisor + 1, settings.longest, seed
        )
        across = cross_document(*source, settings.cross_document // divisor, settings.longest, seed)
        rows += [(split, "within_document", *instance) for instance in within]
        rows += [
            (split, "cross_document", *instance) for instance in judge.rank(data.collection, across)
        ]
    write_table(context.output / "orders.parquet", rows, ORDERS)
