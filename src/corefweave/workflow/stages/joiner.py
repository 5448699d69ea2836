"""Train the model that joins chains where a subtopic is too large for one block."""

from corefweave.components.joining.joiner import train_joiner
from corefweave.nn.weights import save_weights
from corefweave.workflow.context import StageContext
from corefweave.workflow.training_data import TrainingData


def build(context: StageContext) -> None:
    data = TrainingData(context)
    blocks = data.blocks_of("train")
    joiner = train_joiner(
        data.collection, data.fast_vectors(), blocks, context.config.joiner, data.run
    )
    save_weights(joiner, context.output / "joiner.safetensors")
