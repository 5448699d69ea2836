"""The components that a model.json can name."""

from corefweave.components.base import Component
from corefweave.components.joining.component import BlockJoiner
from corefweave.components.mentions.component import MentionDetector
from corefweave.components.names.component import NameLinker
from corefweave.components.pairs.component import PairLinker
from corefweave.components.reporting import Reporter
from corefweave.components.story.component import StoryJoiner, StoryLinker
from corefweave.components.subtopics.component import Stories, Subtopics
from corefweave.components.within.head_ranker.component import EntityAndEventRanker, EntityRanker
from corefweave.components.within.span_ranker.component import SpanRanker

COMPONENTS: dict[str, type[Component]] = {
    "detector": MentionDetector,
    "head_ranker": EntityRanker,
    "head_ranker_with_events": EntityAndEventRanker,
    "names": NameLinker,
    "reporter": Reporter,
    "stories": Stories,
    "story_joiner": StoryJoiner,
    "story_linker": StoryLinker,
    "joiner": BlockJoiner,
    "pairs": PairLinker,
    "span_ranker": SpanRanker,
    "subtopics": Subtopics,
}
