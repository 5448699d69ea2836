"""Segmenting and parsing texts, or whole documents however long, with saved models."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from corefweave.config import ParserSettings
from corefweave.discourse.parser import Parser
from corefweave.discourse.segmenter import Segmenter, Segments
from corefweave.discourse.units import Units
from corefweave.encoders.vectors import Vectors
from corefweave.nn.weights import load_weights
from corefweave.storage.progress import progress
from corefweave.text.collection import Collection
from corefweave.text.rst import Tree, joined

Text = tuple[int, ...]  # sentences
LONGEST_TEXT = 300  # sentences that are parsed at once, since the time grows as a square
DOCUMENTS_PER_PASS = 50


class Analyser:
    def __init__(self, folder: Path, settings: ParserSettings, width: int) -> None:
        self._segmenter, self._parser = (
            load_weights(Segmenter(width, settings), folder / "segmenter.safetensors"),
            load_weights(Parser(width, settings), folder / "parser.safetensors"),
        )

    def analyse(self, vectors: Vectors, texts: Iterable[Text]) -> tuple[Units, dict[Text, Tree]]:
        """Each sentence is segmented once, and each distinct text parsed once."""
        distinct = sorted(set(texts))
        sentences = sorted({sentence for text in distinct for sentence in text})
        units = Units(vectors, self._segmenter.segment(vectors, sentences))
        return units, dict(zip(distinct, self._parser.parse(units, distinct), strict=True))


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
