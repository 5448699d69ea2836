"""A trained within-document model, and its steps from documents to links."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from corefweave.components.links import Linked, link_table
from corefweave.components.within.span_ranker.decoding import Decoded, Thresholds, decode
from corefweave.components.within.span_ranker.inputs import make_input
from corefweave.components.within.span_ranker.ranker import Ranker
from corefweave.components.within.span_ranker.ranking import rank
from corefweave.config import DocumentModelSettings, Settings
from corefweave.discourse.analysis import Analyser
from corefweave.discourse.whole import parse_documents
from corefweave.documents import Document
from corefweave.encoders.vectors import Vectors
from corefweave.errors import CorefweaveError
from corefweave.nn.weights import load_weights
from corefweave.text.collection import Collection
from corefweave.text.lang import language


class DocumentDescription(Settings):
    """The model.json of a within-document model."""

    format_version: int
    scope: Literal["document"] = "document"
    settings: DocumentModelSettings
    thresholds: Thresholds
    notice: str | None  # what its training data's licence asks of a user


def link_within_documents(
    folder: Path,
    description: DocumentDescription,
    documents: Sequence[Document],
    cache: Path,
    threshold: float | None,
) -> Linked:
    """A document's own mentions are used as given; without that key they are found."""
    for document in documents:
        if any(mention.kind != "entity" for mention in document.mentions or ()):
            raise CorefweaveError(
                f"Document {document.id!r} has event mentions, and this model links entities only."
            )
    rules, thresholds = language(description.settings.language), description.thresholds
    if threshold is not None:
        thresholds = thresholds.model_copy(update={"link": threshold})
    results = _decoded(
        folder, description.settings, Collection(documents, rules), cache, thresholds
    )
    found = {own.document.id: own for own in results}
    collection = Collection(
        (found[d.id].document if d.mentions is None and d.id in found else d for d in documents),
        rules,
    )
    mentions = {
        (collection.documents[s.document].id, s.span): n for n, s in enumerate(collection.mentions)
    }
    links = [
        (mentions[i, a], mentions[i, b], score) for i in found for a, b, score in found[i].links
    ]
    includes = [
        (mentions[i, whole], mentions[i, part])
        for i in found
        for whole, part in found[i].inclusions
    ]
    return Linked(collection, link_table(links, "ranker"), includes)


def _decoded(
    folder: Path,
    settings: DocumentModelSettings,
    collection: Collection,
    cache: Path,
    thresholds: Thresholds,
) -> Iterator[Decoded]:
    if not collection.sentences:
        return
    vectors = Vectors(collection, settings.document_encoder, cache)
    analyser = Analyser(folder, settings.document_parser, vectors)
    ranker = load_weights(Ranker(vectors, settings.ranker), folder / "ranker.safetensors")
    numbers = [n for n, document in enumerate(collection.documents) if document.mentions != ()]
    for parsed in parse_documents(analyser, collection, numbers, settings.document_trees.unit):
        text = make_input(collection, parsed, settings.ranker.ner)
        given = collection.documents[parsed.document].mentions is not None
        yield decode(collection, rank(ranker, collection, vectors, text, given), thresholds)
