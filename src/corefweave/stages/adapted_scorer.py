"""Train the fast scorer anew, with the gold mentions also set among those that are detected.

Where few sentences are annotated, a mention in raw text has many more rivals than it had in
training, and the scorer's features shift with them.
"""

import numpy as np

from corefweave.crossdoc.detector import Detector
from corefweave.crossdoc.detector_training import sentences_of
from corefweave.crossdoc.pairs import join_pairs
from corefweave.crossdoc.scorer_training import Sample, make_samples, out_of_fold, train_scorer
from corefweave.stages.job import Job
from corefweave.stages.workbench import Workbench
from corefweave.subtopics import cut_into_blocks
from corefweave.tables import PAIRS, read_table, write_table
from corefweave.text.collection import Collection
from corefweave.text.vectors import Vectors
from corefweave.weights import save_weights


def build(job: Job) -> None:
    bench, settings = Workbench(job), job.config.scorer
    vectors = bench.fast_vectors()
    alone = make_samples(bench.collection, bench.blocks_of("train"), [vectors])
    crowded = _among_detected(bench, vectors)
    scorer = train_scorer(alone + crowded, settings, bench.run, name="scorer-fast")
    save_weights(scorer, job.output / "scorer-fast.safetensors")

    train = out_of_fold(alone + crowded, scorer.first)[: len(alone)]
    dev = scorer.first_round(bench.collection, bench.blocks_of("dev"), [vectors])
    write_table(job.output / "pairs-fast.parquet", join_pairs([*train, dev]), PAIRS)
    job.report({"blocks": {"gold_alone": len(alone), "among_detected": len(crowded)}})


def _among_detected(bench: Workbench, vectors: Vectors) -> list[Sample]:
    """The train blocks that have both gold mentions and, in other sentences, detected ones."""
    gold, job, config = bench.collection, bench.job, bench.job.config
    detector = Detector.load(job.input("detector"), config.detector, vectors)
    found = detector.detect(gold, vectors, sentences_of(gold, "train", annotated=False))
    mixed = Collection(
        document.model_copy(update={"mentions": (*(document.mentions or ()), *own)})
        for document, own in zip(gold.documents, found, strict=True)
    )
    subtopic_of = dict(read_table(job.input("subtopics") / "subtopics.parquet").to_numpy())
    subtopics = [subtopic_of[document.id] for document in mixed.documents]
    is_gold = np.array([chain is not None for chain in mixed.gold_chains()])
    blocks = [
        block
        for block in cut_into_blocks(mixed, subtopics, config.subtopics)
        if 0 < is_gold[block.sites].mean() < 1
    ]
    folders = job.scratch, *job.inputs("fast_vectors")
    return make_samples(mixed, blocks, [Vectors(mixed, config.fast_encoder, *folders)])
