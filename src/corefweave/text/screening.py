"""Setting aside what no model should read: documents in other languages, and boilerplate."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from textwrap import shorten

from corefweave.documents import Document
from corefweave.storage.progress import log
from corefweave.text.boilerplate import find_boilerplate
from corefweave.text.collection import UNREAD, Collection, Unread, unread_spans
from corefweave.text.identifying import identifier, other_language
from corefweave.text.lang import LANGUAGES

LEAST_ARTICLES = 3  # that have a text, for it to be boilerplate
MANY_DOCUMENTS = 1000  # a longer run needs the identifier's memory more than its second of loading
BOILERPLATE = "boilerplate"  # any other reason is the code of a language


def screened(collection: Collection) -> list[Document]:
    """The documents, marked with what is to stay unread. One that brings mentions is read whole."""
    # A site's footer may be in another language than its article, so it goes first.
    documents = _marked(collection.documents, _boilerplate(collection, LEAST_ARTICLES))
    foreign = {
        number: [Unread(0, len(document.text), code)]
        for number, document in enumerate(documents)
        if document.mentions is None
        and (code := other_language(_own_text(document), collection.language))
    }
    if len(documents) > MANY_DOCUMENTS:
        identifier.cache_clear()
    return _marked(documents, foreign)


def report_unread(collection: Collection, arrived: Container[str]) -> None:
    """Log what was set aside. A document in another language is named only when it arrives."""
    spans = [
        (document, span) for document in collection.documents for span in unread_spans(document)
    ]
    if passages := [(d.id, d.text[s.start : s.end]) for d, s in spans if s.reason == BOILERPLATE]:
        ((commonest, _),) = Counter(text for _, text in passages).most_common(1)
        sample = shorten(commonest, 60, placeholder="…")
        count = len({name for name, _ in passages})
        log.info("Documents with boilerplate, which is not read: %d (%r).", count, sample)
    foreign = {d.id: s.reason for d, s in spans if s.reason != BOILERPLATE and d.id in arrived}
    for name, code in sorted(foreign.items()):
        advice = f" It may need --lang {code}." if code in LANGUAGES else ""
        log.warning(
            f"{name!r} is in another language ({code}), so it is kept without mentions.{advice}"
        )


def without_boilerplate(collection: Collection, least_articles: int) -> Collection:
    documents = _marked(collection.documents, _boilerplate(collection, least_articles))
    return Collection(documents, collection.language, collection)


def _boilerplate(collection: Collection, least_articles: int) -> dict[int, list[Unread]]:
    raw = [n for n, document in enumerate(collection.documents) if document.mentions is None]
    found = find_boilerplate(collection, raw, least_articles)
    return {n: [Unread(*span, BOILERPLATE) for span in spans] for n, spans in found.items()}


def _marked(documents: Sequence[Document], unread: Mapping[int, list[Unread]]) -> list[Document]:
    return [
        document.model_copy(update={UNREAD: unread[number]}) if number in unread else document
        for number, document in enumerate(documents)
    ]


def _own_text(document: Document) -> str:
    edges = [0, *(edge for span in unread_spans(document) for edge in span[:2]), None]
    return " ".join(document.text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
