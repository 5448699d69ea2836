"""Train the fast scorer anew, with the gold mentions also set among those that are detected.

Where few sentences are annotated, a mention in raw text has many more rivals than it had in
training, and the scorer's features shift with them.
"""

import numpy as np

from corefweave.components.mentions.detector import Detector
from corefweave.components.mentions.training import sentences_of
from corefweave.components.pairs.scorer_training import (
    Sample,
    make_samples,
    out_of_fold,
    train_scorer,
)
from corefweave.components.pairs.table import join_pairs
from corefweave.components.subtopics.grouping import cut_into_blocks
from corefweave.encoders.vectors import Vectors
from corefweave.nn.weights import save_weights
from corefweave.storage.tables import PAIRS, read_table, write_table
from corefweave.text.collection import Collection
from corefweave.workflow.context import StageContext
from corefweave.workflow.training_data import TrainingData


def build(context: StageContext) -> None:
    data, settings = TrainingData(context), context.config.scorer
    vectors = data.fast_vectors()
    alone = make_samples(data.collection, data.blocks_of("train"), [vectors])
    crowded = _among_detected(data, vectors)
    scorer = train_scorer(alone + crowded, settings, data.run, name="scorer-fast")
    save_weights(scorer, context.output / "scorer-fast.safetensors")

    train = out_of_fold(alone + crowded, scorer.first)[: len(alone)]
    dev = scorer.first_round(data.collection, data.blocks_of("dev"), [vectors])
    write_table(context.output / "pairs-fast.parquet", join_pairs([*train, dev]), PAIRS)
    context.report({"blocks": {"gold_alone": len(alone), "among_detected": len(crowded)}})


def _among_detected(data: TrainingData, vectors: Vectors) -> list[Sample]:
    """The train blocks that have both gold mentions and, in other sentences, detected ones."""
    gold, context, config = data.collection, data.context, data.context.config
    detector = Detector.load(context.input("detector"), config.detector, vectors)
    found = detector.detect(gold, vectors, sentences_of(gold, "train", annotated=False))
    mixed = Collection(
        document.model_copy(update={"mentions": (*(document.mentions or ()), *own)})
        for document, own in zip(gold.documents, found, strict=True)
    )
    subtopic_of = dict(read_table(context.input("subtopics") / "subtopics.parquet").to_numpy())
    subtopics = [subtopic_of[document.id] for document in mixed.documents]
    is_gold = np.array([chain is not None for chain in mixed.gold_chains()])
    blocks = [
        block
        for block in cut_into_blocks(mixed, subtopics, config.subtopics)
        if 0 < is_gold[block.mentions].mean() < 1
    ]
    folders = context.scratch, *context.inputs("fast_vectors")
    return make_samples(mixed, blocks, [Vectors(mixed, config.fast_encoder, *folders)])
