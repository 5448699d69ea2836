"""Which stories were linked in several blocks."""

from array import array
from collections import defaultdict
from collections.abc import Sequence

from corefweave.components.state import State

Blocks = Sequence[Sequence[int]]  # the mentions of each


def stories_in_blocks(state: State) -> list[Blocks]:
    subtopics, groups = (state.document_attributes[key] for key in ("subtopic", "group"))
    # Shards number their blocks apart, but share no group.
    stories: dict[int, dict[tuple, array]] = defaultdict(lambda: defaultdict(lambda: array("i")))
    blocks = zip(state.collection.mentions, state.mention_attributes["block"], strict=True)
    for number, (mention, block) in enumerate(blocks):
        stories[subtopics[mention.document]][groups[mention.document], block].append(number)
    return [[*blocks.values()] for blocks in stories.values() if len(blocks) > 1]
