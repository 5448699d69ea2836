"""Fine-tune next-sentence prediction on within-document orders."""

from corefweave.discourse.coherence.nsp import train_nsp
from corefweave.discourse.coherence.orders import ranking_accuracy, within_document
from corefweave.nn.weights import save_weights
from corefweave.workflow.context import StageContext
from corefweave.workflow.training_data import TrainingData


def build(context: StageContext) -> None:
    data, settings = TrainingData(context), context.config.nsp
    train, dev = (
        within_document(data.collection, data.blocks_of(split), count, 2, context.config.seed)
        for split, count in (("train", settings.examples), ("dev", settings.examples // 3 + 1))
    )
    model = train_nsp(data.collection, train, settings, data.run)
    save_weights(model, context.output / "nsp.safetensors")
    accuracy = ranking_accuracy(*model.scores(data.collection, dev))
    context.report({"dev": {"instances": len(dev), "ranking_accuracy": accuracy}})
