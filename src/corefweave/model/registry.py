"""The components that a model.json can name."""

from corefweave.components.base import Component
from corefweave.components.joining.component import BlockJoiner
from corefweave.components.mentions.component import MentionDetector
from corefweave.components.pairs.component import PairLinker
from corefweave.components.subtopics.component import Subtopics
from corefweave.components.within.span_ranker.component import SpanRanker

COMPONENTS: dict[str, type[Component]] = {
    "detector": MentionDetector,
    "joiner": BlockJoiner,
    "pairs": PairLinker,
    "span_ranker": SpanRanker,
    "subtopics": Subtopics,
}
