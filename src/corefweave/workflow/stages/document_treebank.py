"""Download or find the treebanks of the ranker's language, and mark their sentences."""

from itertools import pairwise

from corefweave.documents import Document
from corefweave.formats.jsonl import write_documents
from corefweave.text.collection import Collection, Sentence
from corefweave.text.lang import language
from corefweave.text.lang.base import Language
from corefweave.workflow.context import StageContext
from corefweave.workflow.stages.treebanks import load_treebanks


def build(context: StageContext) -> None:
    documents = load_treebanks(context, context.config.document_treebank)
    rules = language(context.config.language)
    marked = (_with_sentences(document, rules) for document in documents)
    kept = [document for document in marked if not _cut_sentences(document, rules)]
    write_documents(context.output / "documents.jsonl", kept)
    context.report({"trees": len(kept), "left_out_for_an_overlong_edu": len(documents) - len(kept)})


def _with_sentences(document: Document, rules: Language) -> Document:
    """A sentence must begin an EDU, so a predicted boundary inside a gold EDU is dropped, and a
    sentence too long to be read whole is cut at its EDUs."""
    edus = set(getattr(document, "edus", ()))

    def starting_at(starts: set[int]) -> Document:
        spans = tuple(pairwise([*sorted(starts), len(document.text)]))
        return document.model_copy(update={"sentences": spans})

    starts = edus & {sentence.offsets[0] for sentence in Collection([document], rules).sentences}
    for sentence in _cut_sentences(starting_at(starts), rules):
        starts |= edus.intersection(sentence.offsets)
    return starting_at(starts)


def _cut_sentences(document: Document, rules: Language) -> list[Sentence]:
    """Those that break off inside an EDU."""
    sentences, edus = Collection([document], rules).sentences, getattr(document, "edus", ())
    return [one for one, following in pairwise(sentences) if following.offsets[0] not in edus]
