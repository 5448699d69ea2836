"""The sentences that are too full of mentions to be bridges."""

from corefweave.components.mentions.detector import Detector
from corefweave.encoders.vectors import Vectors
from corefweave.text.collection import Collection, Sentence

# The mentions that make a sentence dense, as in the paper's -enden and -evden.
DENSE = {"entity_dense": ("entity", 4), "event_dense": ("event", 3)}


def dense_sentences(
    detector: Detector, without: str, collection: Collection, fast: Vectors
) -> set[int]:
    """Those that `bridges.without` bars. Mentions are detected, as few sentences have gold ones."""
    kind, least = DENSE[without]
    numbers = range(len(collection.sentences))
    found = detector.detect(collection, fast, numbers)

    def count(sentence: Sentence) -> int:
        start, end = sentence.offsets[0], sentence.ends[-1]
        return sum(m.kind == kind and start <= m.start < end for m in found[sentence.document])

    return {number for number in numbers if count(collection.sentences[number]) >= least}
