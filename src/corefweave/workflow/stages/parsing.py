"""What the two parser stages share."""

from corefweave.config import ParserSettings
from corefweave.discourse.parser_training import train_parser
from corefweave.discourse.segmenter import train_segmenter
from corefweave.discourse.treebank import Analysis, evaluate, gold_analysis
from corefweave.discourse.units import Units
from corefweave.encoders.vectors import Vectors
from corefweave.nn.training import Run
from corefweave.nn.weights import save_weights
from corefweave.text.collection import Collection
from corefweave.workflow.context import StageContext

PROTOCOL = "original Parseval, micro-averaged, root included; 15 coarse relations"


def train_and_score(
    context: StageContext,
    collection: Collection,
    vectors: Vectors,
    settings: ParserSettings,
    sentences: str,
) -> None:
    """`sentences` says, for the protocol, where their boundaries came from."""
    run = Run(context.config.seed, context.scratch)
    treebanks = [getattr(document, "treebank", "") for document in collection.documents]

    def gold(split: str, treebank: str | None = None) -> Analysis:
        numbers = [
            number
            for number, document in enumerate(collection.documents)
            if document.split == split and treebank in (None, treebanks[number])
        ]
        return gold_analysis(collection, numbers)

    train = gold("train")
    segmenter = train_segmenter(vectors, train.segments, settings, run)
    save_weights(segmenter, context.output / "segmenter.safetensors")
    parser = train_parser(Units(vectors, train.segments), train.texts, train.trees, settings, run)
    save_weights(parser, context.output / "parser.safetensors")
    scores = {
        treebank: {
            split: evaluate(segmenter, parser, vectors, gold(split, treebank), train)
            for split in ("dev", "test")
        }
        for treebank in sorted(set(treebanks))
    }
    context.report(
        {"protocol": f"{PROTOCOL}; {sentences}", "training_trees": len(train.texts), **scores}
    )
