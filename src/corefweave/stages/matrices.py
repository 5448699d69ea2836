"""Score every ordered pair of candidate sentences, into one Parquet matrix per block."""

from corefweave.coherence.graph import CoherenceModel, Sentences
from corefweave.coherence.matrices import candidate_sentences, coherence_matrix
from corefweave.progress import progress
from corefweave.stages.job import Job
from corefweave.stages.workbench import Workbench
from corefweave.tables import MATRIX, write_table
from corefweave.weights import load_weights


def build(job: Job) -> None:
    bench = Workbench(job)
    vectors = bench.vectors()
    sentences = Sentences.of(bench.collection, vectors)
    model = load_weights(
        CoherenceModel(vectors.width, job.config.coherence),
        job.input("coherence") / "coherence.safetensors",
    )
    for block in progress(job.share(bench.blocks), "Scoring sentence pairs"):
        chosen = candidate_sentences(bench.collection, sentences, block, job.config.matrices.pool)
        rows = zip(chosen, coherence_matrix(model, sentences, chosen), strict=True)
        write_table(job.output / f"{block.number}.parquet", list(rows), MATRIX)
