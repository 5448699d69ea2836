"""Search the matrices for each candidate sentence pair's bridge."""

import numpy as np

from corefweave.coherence.graph import Sentences
from corefweave.coherence.matrices import Matrix
from corefweave.crossdoc.cascade import add_texts
from corefweave.errors import CorefweaveError
from corefweave.stages.job import Job
from corefweave.stages.workbench import Workbench
from corefweave.subtopics import Block
from corefweave.tables import TEXTS, read_table, write_table


def build(job: Job) -> None:
    bench = Workbench(job)
    sentences = Sentences.of(bench.collection, bench.vectors())
    candidates = read_table(job.input("candidates") / "candidates.parquet")
    if bench.pairs_of("train", candidates).empty:
        raise CorefweaveError("No training pair is a candidate. Lower candidates.floor.")

    paths = {path.name: path for folder in job.inputs("matrices") for path in folder.iterdir()}

    def matrix_of(block: Block) -> Matrix:
        table = read_table(paths[f"{block.number}.parquet"])
        return Matrix(table.sentence.tolist(), np.array(table.coherence.tolist(), np.float32))

    texts = add_texts(
        bench.collection, sentences, bench.blocks, matrix_of, candidates, job.config.bridges
    )
    write_table(job.output / "texts.parquet", texts, TEXTS)
