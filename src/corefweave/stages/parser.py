"""Train the EDU segmenter and the RST parser, and score them on the treebank."""

from corefweave.discourse.parser import train_parser
from corefweave.discourse.segmenter import train_segmenter
from corefweave.discourse.treebank import evaluate, gold_analysis
from corefweave.discourse.units import Units
from corefweave.formats.jsonl import read_documents
from corefweave.stages.job import Job
from corefweave.text.collection import Collection
from corefweave.text.vectors import Vectors
from corefweave.training import Run
from corefweave.weights import save_weights

PROTOCOL = "original Parseval, micro-averaged, root included; gold sentences; 15 coarse relations"


def build(job: Job) -> None:
    settings, run = job.config.parser, Run(job.config.seed, job.scratch)
    collection = Collection(read_documents(job.input("treebank") / "documents.jsonl"))
    vectors = Vectors(collection, job.config.discourse_encoder, job.input("treebank_vectors"))
    train, dev, test = (
        gold_analysis(
            collection, [n for n, d in enumerate(collection.documents) if d.split == split]
        )
        for split in ("train", "dev", "test")
    )
    segmenter = train_segmenter(vectors, train.segments, settings, run)
    save_weights(segmenter, job.output / "segmenter.safetensors")
    parser = train_parser(Units(vectors, train.segments), train.texts, train.trees, settings, run)
    save_weights(parser, job.output / "parser.safetensors")
    job.report(
        {
            "protocol": PROTOCOL,
            "training_documents": len(train.texts),
            "dev": evaluate(segmenter, parser, vectors, dev, train),
            "test": evaluate(segmenter, parser, vectors, test, train),
        }
    )
