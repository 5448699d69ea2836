"""corefweave in spaCy: a pipeline component, and a function that links several Docs.

spaCy imports this whenever it builds a pipeline, so the rest of the package is imported late.
"""

import os
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup

from corefweave.config import Effort, Scope

if TYPE_CHECKING:
    from corefweave.api import Model
    from corefweave.results.resolution import Resolution

PREFIX = "corefweave/"


def link_docs(
    docs: Iterable[Doc], model: "Model | None" = None, *, threshold: float | None = None
) -> "Resolution":
    """Link the Docs as one collection. Each gets a span group, `corefweave/<id>`, per chain."""
    from corefweave.api import load

    docs = list(docs)
    resolution = (model or load()).resolve([doc.text for doc in docs], threshold=threshold)
    _annotate(docs, resolution)
    return resolution


@Language.factory(
    "corefweave",
    assigns=["doc.spans"],
    default_config={"model": None, "effort": "fast", "scope": None, "threshold": None},
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    effort: Effort,
    scope: Scope | None,
    threshold: float | None,
) -> Callable[[Doc], Doc]:
    """The component links each Doc by itself, in the pipeline's language."""
    return DocLinker(model, effort, None if model else nlp.lang, scope, threshold)


class DocLinker:
    """It pickles as its settings, and loads its model again in each of spaCy's processes."""

    def __init__(
        self,
        model: str | None,
        effort: Effort,
        lang: str | None,
        scope: Scope | None,
        threshold: float | None,
    ) -> None:
        from corefweave.api import load

        self._settings, self._process = (model, effort, lang, scope, threshold), os.getpid()
        self._model = load(model, effort=effort, lang=lang, scope=scope)

    def __reduce__(self) -> tuple:
        return DocLinker, self._settings

    def __call__(self, doc: Doc) -> Doc:
        if os.getpid() != self._process and (torch := sys.modules.get("torch")):
            torch.set_num_threads(1)  # a forked process would wait for its parent's threads
        _annotate([doc], self._model._resolve_alone(doc.text, self._settings[-1]))
        return doc


def _annotate(docs: list[Doc], resolution: "Resolution") -> None:
    for doc in docs:
        for key in [key for key in doc.spans if key.startswith(PREFIX)]:
            del doc.spans[key]
    for chain in resolution.chains:
        key = PREFIX + chain.id
        attrs = {"kind": chain.kind, "label": chain.label, "confidence": chain.confidence}
        ids = {"span_id": chain.id, "kb_id": chain.id}  # Doc.to_json keeps only the second
        for mention in chain.mentions:
            doc = docs[int(mention.document)]
            if key not in doc.spans:
                doc.spans[key] = SpanGroup(doc, name=key, attrs=attrs)
            span = mention.start, mention.end, chain.kind
            doc.spans[key].append(doc.char_span(*span, **ids, alignment_mode="expand"))
