"""Finding and linking the entity mentions of each document with the span ranker."""

from collections.abc import Iterator

from corefweave.components.base import Component, ModelFiles, Runtime
from corefweave.components.links import link_table
from corefweave.components.state import State
from corefweave.components.within.span_ranker.decoding import Decoded, Thresholds, decode
from corefweave.components.within.span_ranker.inputs import make_input
from corefweave.components.within.span_ranker.ranker import Ranker
from corefweave.components.within.span_ranker.ranking import rank
from corefweave.config import DocumentModelSettings, Effort
from corefweave.discourse.analysis import Analyser, parse_documents
from corefweave.encoders.backends import frozen_encoder
from corefweave.errors import CorefweaveError
from corefweave.nn.parallel import in_parallel
from corefweave.text.collection import Collection


class SpanRanker(Component):
    """A document's own mentions are used as given; without that key they are found."""

    unit = "document"
    adds = ("mentions", "links", "includes")

    def __init__(self, files: ModelFiles, effort: Effort) -> None:
        self._settings = settings = files.settings(DocumentModelSettings)
        self._thresholds = files.read("thresholds", Thresholds)
        cached = settings.ranker.cached(settings.document_encoder)
        # Without distances nothing is parsed, so the layers that only the parser reads are not run.
        self.encoders = [settings.document_encoder if settings.ranker.distances else cached]
        width = frozen_encoder(self.encoders[0]).width
        self._analyser = None
        if settings.ranker.distances:
            self._analyser = Analyser(files.folder, settings.document_parser, width)
        self._ranker = Ranker.load(files.folder, cached, width, settings.ranker)

    def __call__(self, state: State, runtime: Runtime) -> State:
        documents = state.collection.documents
        for document in documents:
            if any(mention.kind != "entity" for mention in document.mentions or ()):
                raise CorefweaveError(
                    f"Document {document.id!r} has event mentions, and this model links entities "
                    "only."
                )
        found = {d.document.id: d for d in self._decoded(state.collection, runtime)}
        state = state.with_documents(
            found[d.id].document if d.mentions is None and d.id in found else d for d in documents
        )
        number = {(key[0], key[1:3]): n for n, key in enumerate(state.collection.mention_keys())}
        links = [
            (number[i, a], number[i, b], score) for i in found for a, b, score in found[i].links
        ]
        includes = [(number[i, a], number[i, b]) for i in found for a, b in found[i].inclusions]
        return state.add(link_table(links, "ranker"), includes=includes)

    def _decoded(self, collection: Collection, runtime: Runtime) -> Iterator[Decoded]:
        settings, thresholds = self._settings, self._thresholds
        if runtime.threshold is not None:
            thresholds = thresholds.model_copy(update={"link": runtime.threshold})
        vectors = runtime.vectors(collection, self.encoders[0])
        numbers = [
            number
            for number, document in enumerate(collection.documents)
            if document.mentions != () and collection.document_sentences[number]
        ]
        trees = {}
        if self._analyser:
            unit = settings.document_trees.unit
            parsed = parse_documents(self._analyser, collection, vectors, numbers, unit)
            trees = {each.document: each for each in parsed}

        def resolve(number: int) -> Decoded:
            text = make_input(collection, number, settings.ranker.ner, trees.get(number))
            given = collection.documents[number].mentions is not None
            ranking = rank(self._ranker, collection, vectors, text, given)
            return decode(collection, ranking, thresholds)

        return in_parallel(resolve, numbers, "Linking within documents")
