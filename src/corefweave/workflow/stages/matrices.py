"""Score every ordered pair of candidate sentences, into one Parquet matrix per block."""

from corefweave.discourse.coherence.graph import CoherenceModel, Sentences
from corefweave.discourse.coherence.matrices import candidate_sentences, coherence_matrix
from corefweave.nn.weights import load_weights
from corefweave.storage.progress import progress
from corefweave.storage.tables import MATRIX, write_table
from corefweave.workflow.context import StageContext
from corefweave.workflow.training_data import TrainingData


def build(context: StageContext) -> None:
    data = TrainingData(context)
    vectors = data.vectors()
    sentences = Sentences.of(data.collection, vectors)
    model = load_weights(
        CoherenceModel(vectors.width, context.config.coherence),
        context.input("coherence") / "coherence.safetensors",
    )
    for block in progress(context.share(data.blocks), "Scoring sentence pairs"):
        chosen = candidate_sentences(
            data.collection, sentences, block, context.config.matrices.pool
        )
        rows = zip(chosen, coherence_matrix(model, sentences, chosen), strict=True)
        write_table(context.output / f"{block.number}.parquet", list(rows), MATRIX)
