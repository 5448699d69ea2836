"""Scores of the mentions themselves, before any is linked: their spans, and the types of names."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from corefweave.documents import Document, Kind
from corefweave.scoring.aligned import aligned_mentions
from corefweave.scoring.metrics import ratio, with_f1
from corefweave.text.lang import Language

NAMED_TYPES = "person", "organization", "place"


def score_name_types(
    gold: Sequence[Document], predicted: Sequence[Document], language: Language
) -> dict[str, Any]:
    """The share of the names of people, organizations and places that have the right type. Each
    takes that of the shortest predicted mention over its head; without one, it counts as wrong."""
    outcomes = Counter(
        (getattr(mention, "type", None), getattr(found, "type", None))
        for _, mention, found in aligned_mentions(gold, predicted, "entity", language)
        if getattr(mention, "type", None) in NAMED_TYPES
        and getattr(mention, "form", "name") == "name"
    )
    found = {pair: count for pair, count in outcomes.items() if pair[1]}
    right = sum(outcomes[kind, kind] for kind in NAMED_TYPES)
    return {
        "accuracy": 100 * ratio(right, outcomes.total()),
        "found": 100 * ratio(sum(found.values()), outcomes.total()),
        "accuracy_of_those_found": 100 * ratio(right, sum(found.values())),
    }


def score_spans(
    gold: Sequence[Document], predicted: Sequence[Document], kind: Kind, language: Language
) -> dict[str, Any]:
    """Inside the annotated sentences, singletons included. `heads_found` is the recall that right
    bounds would give."""
    by_id = {document.id: document for document in gold}
    wanted, found = (
        {
            (d.id, m.start, m.end)
            for d in documents
            for m in d.mentions or ()
            if m.kind == kind and by_id[d.id].is_annotated(m.start)
        }
        for documents in (gold, predicted)
    )
    right = len(wanted & found)
    heads = [mention for *_, mention in aligned_mentions(gold, predicted, kind, language)]
    scores = with_f1(ratio(right, len(wanted)), ratio(right, len(found)))
    return scores | {"heads_found": 100 * ratio(sum(map(bool, heads)), len(heads))}
