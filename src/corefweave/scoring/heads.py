"""Matching mentions by their heads, as the CorefUD scorer does (Žabokrtský et al. 2023)."""

from collections import defaultdict
from collections.abc import Sequence

from corefweave.documents import Document, Kind, Mention
from corefweave.formats.corefud_writer import heads_in_trees
from corefweave.text.lang import ENGLISH


def matched_by_head(gold: Document, predicted: Document) -> Document:
    """Each predicted mention takes the span of a gold one with its head: the likest first."""
    keys, responses = (list(document.mentions or ()) for document in (gold, predicted))
    by_head: dict[tuple[Kind, int], list[Mention]] = defaultdict(list)
    heads = _heads(gold, [*keys, *responses])
    for key, head in zip(keys, heads, strict=False):
        by_head[key.kind, head].append(key)
    pairs = [
        (abs(key.start - response.start) + abs(key.end - response.end), number, key.start, key.end)
        for number, (response, head) in enumerate(zip(responses, heads[len(keys) :], strict=True))
        for key in by_head[response.kind, head]
    ]
    moved, taken = set(), set()
    for _, number, start, end in sorted(pairs):
        if number not in moved and (place := (start, end, responses[number].kind)) not in taken:
            moved.add(number)
            taken.add(place)
            responses[number] = responses[number].model_copy(update={"start": start, "end": end})
    return predicted.model_copy(update={"mentions": tuple(responses)})


def _heads(gold: Document, mentions: Sequence[Mention]) -> list[int]:
    """By the gold's own head for that span, its trees, the mention's head, or English's rule."""
    marked = {(m.start, m.end): getattr(m, "head", None) for m in gold.mentions or ()}
    in_trees = heads_in_trees(gold, ((mention.start, mention.end) for mention in mentions))
    heads = []
    for mention, in_tree in zip(mentions, in_trees, strict=True):
        known = marked.get((mention.start, mention.end)), in_tree, getattr(mention, "head", None)
        text = gold.text[mention.start : mention.end]
        words = ENGLISH.find_words(text)
        by_rule = mention.start + words[ENGLISH.phrase_head([text[a:b] for a, b in words])][0]
        heads.append(next((head for head in known if isinstance(head, int)), by_rule))
    return heads
