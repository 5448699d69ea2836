"""Find each candidate sentence pair's bridge."""

import numpy as np

from corefweave.components.pairs.cascade import add_texts
from corefweave.components.pairs.density import dense_sentences
from corefweave.discourse.coherence.choices import Bridger
from corefweave.errors import CorefweaveError
from corefweave.storage.tables import TEXTS, read_table, write_table
from corefweave.text.collection import Block
from corefweave.workflow.context import StageContext
from corefweave.workflow.training_data import TrainingData


def build(context: StageContext) -> None:
    data, config = TrainingData(context), context.config
    candidates = read_table(context.input("candidates") / "candidates.parquet")
    if data.pairs_of("train", candidates).empty:
        raise CorefweaveError("No training pair is a candidate. Lower candidates.floor.")

    def stored_matrix(block: Block, chosen: list[int]) -> np.ndarray:
        (path,) = (
            p for own in context.inputs("matrices") for p in own.glob(f"{block.number}.parquet")
        )
        table = read_table(path)
        assert table.sentence.tolist() == chosen, f"{path} is of other sentences"
        return np.array(table.coherence.tolist(), np.float32)

    collection, fast = data.collection, data.fast_vectors()
    barred: set[int] = set()
    if config.bridges.without:
        barred = dense_sentences(context.input("detector"), config, collection, fast)
    bridger = Bridger(collection, fast, data.vectors(), config, stored_matrix, barred)
    write_table(
        context.output / "texts.parquet", add_texts(bridger, data.blocks, candidates), TEXTS
    )
