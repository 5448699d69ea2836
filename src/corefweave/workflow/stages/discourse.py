"""Training the discourse parsers, and parsing with them."""

from corefweave.config import ParserSettings
from corefweave.discourse.analysis import Analyser, parse_documents
from corefweave.discourse.parser_training import train_parser
from corefweave.discourse.segmenter import train_segmenter
from corefweave.discourse.treebank import Analysis, evaluate, gold_analysis
from corefweave.discourse.units import Units
from corefweave.nn.training import Run
from corefweave.nn.weights import save_weights
from corefweave.storage.tables import read_table
from corefweave.text.collection import Collection
from corefweave.workflow.context import StageContext
from corefweave.workflow.graph import Stage
from corefweave.workflow.training_data import TrainingData, stored_vectors
from corefweave.workflow.tree_files import write_trees

PROTOCOL = "original Parseval, micro-averaged, root included; 15 coarse relations"


@Stage(
    "parser",
    inputs="treebank treebank_vectors",
    settings="parser discourse_encoder seed",
    arguments={"sentences": "gold sentences"},
    minutes=60,
)
@Stage(
    "document_parser",
    inputs="document_treebank document_treebank_vectors",
    settings="document_parser document_encoder language seed",
    arguments={"sentences": "predicted sentences, less the boundaries that fall inside a gold EDU"},
    mem_mb=6000,
    minutes=60,
)
def train_and_score(context: StageContext, sentences: str) -> None:
    """Train an EDU segmenter and an RST parser, and score them on each treebank.

    `sentences` says, for the protocol, where their boundaries came from.
    """
    collection = Collection(context.documents(), context.language)
    vectors = stored_vectors(context, collection, f"{context.source}_vectors")
    settings = context.section(ParserSettings)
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


@Stage(inputs="corpus vectors bridges parser", settings="parser discourse_encoder shards")
def trees(context: StageContext) -> None:
    """Parse the bridged texts, and the documents that hold candidates of their own."""
    texts = sorted(set(read_table(context.input("bridges") / "texts.parquet").parsed))
    vectors = TrainingData(context).vectors
    analyser = Analyser(context.input("parser"), context.config.parser, vectors.width)
    units, trees = analyser.analyse(vectors, context.share(texts))
    write_trees(context.output, units.segments, trees)


@Stage(
    inputs="document_corpus document_vectors document_parser",
    settings="document_trees document_parser document_encoder language shards",
)
def document_trees(context: StageContext) -> None:
    """Parse the ranker's train and dev documents."""
    data, config = TrainingData(context), context.config
    collection = data.collection
    vectors = data.vectors
    analyser = Analyser(context.input("document_parser"), config.document_parser, vectors.width)
    numbers = context.share(range(len(collection.documents)))
    parsed = list(
        parse_documents(analyser, collection, vectors, numbers, config.document_trees.unit)
    )
    write_trees(
        context.output,
        {sentence: starts for each in parsed for sentence, starts in each.segments.items()},
        {tuple(each.segments): each.tree for each in parsed},
    )
