"""Train the mention detector, and score it on dev's fully annotated sentences."""

from corefweave.components.mentions.training import sentences_of, train_detector
from corefweave.documents import KINDS
from corefweave.nn.weights import save_weights
from corefweave.scoring.metrics import score_mentions
from corefweave.workflow.context import StageContext
from corefweave.workflow.training_data import TrainingData


def build(context: StageContext) -> None:
    data = TrainingData(context)
    collection, vectors = data.collection, data.fast_vectors()
    detector = train_detector(
        collection, vectors, data.vectors(), context.config.detector, data.run
    )
    save_weights(detector, context.output / "detector.safetensors")

    found = detector.detect(collection, vectors, sentences_of(collection, "dev", annotated=True))
    gold = [collection.mentions[mention] for mention in data.mentions_of("dev")]
    scores = {
        kind: score_mentions(
            {(mention.document, *mention.span) for mention in gold if mention.kind == kind},
            {(n, m.start, m.end) for n, own in enumerate(found) for m in own if m.kind == kind},
        )
        for kind in KINDS
    }
    context.report({"dev": scores})
