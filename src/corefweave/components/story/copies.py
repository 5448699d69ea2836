"""Items that one article has copied from another, which the scorer must not see as rivals."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from corefweave.components.links import ReasonedLink
from corefweave.components.story.features import MOST_SENTENCES
from corefweave.components.story.items import Item, Story
from corefweave.text.duplicates import find_duplicates

SCORE = 0.97


def without_copies(story: Story, items: Sequence[Item]) -> tuple[list[Item], list[ReasonedLink]]:
    """Beside its twin, any other partner looks poor. So a copy is linked to its original alone."""
    collection = story.collection
    sources = find_duplicates(collection, sorted({i.document for i in items}), MOST_SENTENCES)
    seen: dict[Hashable, list[Item]] = defaultdict(list)
    kept, links = [], []
    for item in items:
        words = collection.mentions[item.mention].words
        source = sources.get(item.document, item.document)
        alike = seen[source, collection.sentences[item.sentence].words, words.start, words.stop]
        others = (other for other in alike if other.document != item.document)
        if original := next((other for other in others if not _are_two(other, item)), None):
            links.append(ReasonedLink(original.mention, item.mention, SCORE, "same sentence"))
        else:
            alike.append(item)
            kept.append(item)
    return kept, links


def _are_two(one: Item, other: Item) -> bool:
    """Reports that follow a template repeat its words, with another "he" or "yesterday"."""
    mine, theirs = (
        [item.named, *(getattr(item.facts, role, frozenset()) for role in ("actors", "targets"))]
        for item in (one, other)
    )
    are_others = any(a and b and a.isdisjoint(b) for a, b in zip(mine, theirs, strict=True))
    return are_others or any(a.excludes(b) for a in one.facts.times for b in other.facts.times)
