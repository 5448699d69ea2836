"""Find each candidate sentence pair's bridge."""

import numpy as np

from corefweave.coherence.choices import Bridger
from corefweave.crossdoc.cascade import add_texts
from corefweave.crossdoc.density import dense_sentences
from corefweave.errors import CorefweaveError
from corefweave.stages.job import Job
from corefweave.stages.workbench import Workbench
from corefweave.subtopics import Block
from corefweave.tables import TEXTS, read_table, write_table


def build(job: Job) -> None:
    bench, config = Workbench(job), job.config
    candidates = read_table(job.input("candidates") / "candidates.parquet")
    if bench.pairs_of("train", candidates).empty:
        raise CorefweaveError("No training pair is a candidate. Lower candidates.floor.")

    def stored_matrix(block: Block, chosen: list[int]) -> np.ndarray:
        (path,) = (p for own in job.inputs("matrices") for p in own.glob(f"{block.number}.parquet"))
        table = read_table(path)
        assert table.sentence.tolist() == chosen, f"{path} is of other sentences"
        return np.array(table.coherence.tolist(), np.float32)

    collection, fast = bench.collection, bench.fast_vectors()
    barred: set[int] = set()
    if config.bridges.without:
        barred = dense_sentences(job.input("detector"), config, collection, fast)
    bridger = Bridger(collection, fast, bench.vectors(), config, stored_matrix, barred)
    write_table(job.output / "texts.parquet", add_texts(bridger, bench.blocks, candidates), TEXTS)
