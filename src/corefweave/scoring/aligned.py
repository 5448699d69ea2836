"""Scores from raw text that ask where a mention's head is, and not where its phrase ends."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

from corefweave.documents import Document, Kind, Mention
from corefweave.scoring.metrics import ratio, score_chains, with_f1, without_singletons
from corefweave.text.lang import Language

Key = tuple[str, int, int]


def aligned_mentions(
    gold: Sequence[Document], predicted: Sequence[Document], kind: Kind, language: Language
) -> Iterator[tuple[Key, Mention, Mention | None]]:
    """Each gold mention, with the shortest predicted one that covers its head."""
    by_id = {document.id: document for document in predicted}
    for document in gold:
        found = [m for m in by_id[document.id].mentions or () if m.kind == kind]
        for mention in (m for m in document.mentions or () if m.kind == kind):
            head = _head(document, mention, language)
            covering = (m for m in found if m.start <= head < m.end)
            shortest = min(covering, key=lambda m: (m.end - m.start, m.chain), default=None)
            yield (document.id, mention.start, mention.end), mention, shortest


def aligned_chains(
    gold: Sequence[Document], predicted: Sequence[Document], kind: Kind, language: Language
) -> tuple[dict[Key, Hashable], dict[Key, Hashable]]:
    """The gold chains, and the predicted ones over the same mentions. One that is aligned with no
    predicted mention is left alone."""
    key: dict[Key, Hashable] = {}
    response: dict[Key, Hashable] = {}
    for place, mention, found in aligned_mentions(gold, predicted, kind, language):
        key[place], response[place] = mention.chain, found.chain if found else place
    return key, response


def score_aligned(
    gold: Sequence[Document], predicted: Sequence[Document], kind: Kind, language: Language
) -> dict[str, Any]:
    """Without singletons."""
    return score_chains(*map(without_singletons, aligned_chains(gold, predicted, kind, language)))


def score_gap(
    gold: Sequence[Document], predicted: Sequence[Document], language: Language
) -> dict[str, float]:
    """F1 of the two decisions in each text: whether its first mention is each of the others."""
    sides = aligned_chains(gold, predicted, "entity", language)
    wanted, found = (set(_decisions(gold, chains)) for chains in sides)
    return with_f1(ratio(len(wanted & found), len(wanted)), ratio(len(wanted & found), len(found)))


def _decisions(gold: Sequence[Document], chains: Mapping[Key, Hashable]) -> Iterator[Key]:
    for document in gold:
        pronoun, *names = ((document.id, m.start, m.end) for m in document.mentions or ())
        yield from (name for name in names if chains[name] == chains[pronoun])


def _head(document: Document, mention: Mention, language: Language) -> int:
    """The offset that its corpus gives or, failing that, the language's rule."""
    if (given := getattr(mention, "head", None)) is not None:
        return given
    text = document.text[mention.start : mention.end]
    spans = language.find_words(text)
    return mention.start + spans[language.head_index([text[start:end] for start, end in spans])][0]
