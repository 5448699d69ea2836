"""Items that one article has copied from another, which the scorer must not see as rivals."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from corefweave.components.links import ReasonedLink
from corefweave.components.story.items import Item, Story

LEAST_SHARE = 0.6  # of an article's items, so that a stock sentence makes no copy
LEAST_ITEMS = 3
SCORE = 0.97


def without_copies(story: Story, items: Sequence[Item]) -> tuple[list[Item], list[ReasonedLink]]:
    """Beside its twin, any other partner looks poor. So a copy is linked to its original alone."""
    by_document: dict[int, dict[Hashable, list[Item]]] = defaultdict(lambda: defaultdict(list))
    for item in items:
        words = story.collection.mentions[item.mention].words
        place = story.collection.sentences[item.sentence].words, words.start, words.stop
        by_document[item.document][place].append(item)

    originals: dict[Hashable, dict[int, Item]] = defaultdict(dict)
    links = []
    for document, by_place in by_document.items():
        sources = Counter(source for key in by_place for source in originals[key])
        source, shared = max(sources.items(), key=lambda pair: pair[1], default=(-1, 0))
        is_copy = shared >= max(LEAST_SHARE * len(by_place), LEAST_ITEMS)
        for key, (item, *_) in by_place.items():
            original = originals[key].get(source) if is_copy else None
            if original and not _are_two(original, item):
                links.append(ReasonedLink(original.mention, item.mention, SCORE, "same sentence"))
            else:
                originals[key][document] = item
    copied = {link.second for link in links}
    return [item for item in items if item.mention not in copied], links


def _are_two(one: Item, other: Item) -> bool:
    """Reports that follow a template repeat its words, with another "he" or "yesterday"."""
    mine, theirs = (
        [item.named, *(getattr(item.facts, role, frozenset()) for role in ("actors", "targets"))]
        for item in (one, other)
    )
    are_others = any(a and b and a.isdisjoint(b) for a, b in zip(mine, theirs, strict=True))
    return are_others or any(a.excludes(b) for a in one.facts.times for b in other.facts.times)
