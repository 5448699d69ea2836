"""The components that a model.json can name. Each is imported when used, since some need torch."""

from pkgutil import resolve_name

from corefweave.components.base import Component

COMPONENTS = {
    "chain_joiner": "corefweave.components.joining.chains:ChainJoiner",
    "detector": "corefweave.components.mentions.component:MentionDetector",
    "event_names": "corefweave.components.event_names.component:EventNameLinker",
    "head_ranker": "corefweave.components.within.head_ranker.component:EntityRanker",
    "head_ranker_with_events": "corefweave.components.within.head_ranker.component:EntityAndEventRanker",
    "index_linker": "corefweave.components.story.component:IndexLinker",
    "long_chain_joiner": "corefweave.components.joining.chains:LongChainJoiner",
    "name_finder": "corefweave.components.names.finder:NameFinder",
    "names": "corefweave.components.names.component:NameLinker",
    "reporter": "corefweave.components.reporting:Reporter",
    "stories": "corefweave.components.subtopics.component:Stories",
    "story_joiner": "corefweave.components.joining.exemplars:StoryJoiner",
    "story_linker": "corefweave.components.story.component:StoryLinker",
    "joiner": "corefweave.components.joining.component:BlockJoiner",
    "pairs": "corefweave.components.pairs.component:PairLinker",
    "span_ranker": "corefweave.components.within.span_ranker.component:SpanRanker",
    "subtopics": "corefweave.components.subtopics.component:Subtopics",
}


def component(name: str) -> type[Component]:
    return resolve_name(COMPONENTS[name])
