"""A tree for each whole document, however long."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from corefweave.discourse.analysis import Analyser
from corefweave.discourse.segmenter import Segments
from corefweave.encoders.vectors import Vectors
from corefweave.storage.progress import progress
from corefweave.text.collection import Collection
from corefweave.text.rst import Tree, joined

LONGEST_TEXT = 300  # sentences that are parsed at once, since the time grows as a square
DOCUMENTS_PER_PASS = 50


class Parsed(NamedTuple):
    document: int
    segments: Segments
    tree: Tree


def parse_documents(
    analyser: Analyser,
    collection: Collection,
    vectors: Vectors,
    documents: Sequence[int],
    unit: Literal["paragraph", "document"],
) -> Iterator[Parsed]:
    """Documents without a word are passed over."""
    starts = [paragraph.start for paragraph in collection.paragraphs]

    def texts_of(whole: range) -> list[tuple[int, ...]]:
        inside = slice(bisect_left(starts, whole.start), bisect_left(starts, whole.stop))
        return [
            tuple(run[start : start + LONGEST_TEXT])
            for run in (collection.paragraphs[inside] if unit == "paragraph" else [whole])
            for start in range(0, len(run), LONGEST_TEXT)
        ]

    worded = [document for document in documents if collection.document_sentences[document]]
    for start in progress(range(0, len(worded), DOCUMENTS_PER_PASS), "Parsing documents"):
        some = worded[start : start + DOCUMENTS_PER_PASS]
        texts = [texts_of(collection.document_sentences[document]) for document in some]
        units, trees = analyser.analyse(vectors, (text for runs in texts for text in runs))
        for document, document_texts in zip(some, texts, strict=True):
            segments = {s: units.segments[s] for s in collection.document_sentences[document]}
            yield Parsed(document, segments, joined([trees[text] for text in document_texts]))
