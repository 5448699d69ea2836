"""Segmenting and parsing texts with the models saved in a folder."""

from collections.abc import Iterable
from pathlib import Path

from corefweave.config import ParserSettings
from corefweave.discourse.parser import Parser
from corefweave.discourse.segmenter import Segmenter
from corefweave.discourse.tree import Tree
from corefweave.discourse.units import Units
from corefweave.text.vectors import Vectors
from corefweave.weights import load_weights


def analyse(
    folder: Path, settings: ParserSettings, vectors: Vectors, texts: Iterable[tuple[int, ...]]
) -> tuple[Units, dict[tuple[int, ...], Tree]]:
    """Each sentence is segmented once, and each distinct text parsed once."""
    segmenter = load_weights(Segmenter(vectors.width, settings), folder / "segmenter.safetensors")
    parser = load_weights(Parser(vectors.width, settings), folder / "parser.safetensors")
    distinct = sorted(set(texts))
    sentences = sorted({sentence for text in distinct for sentence in text})
    units = Units(vectors, segmenter.segment(vectors, sentences))
    return units, dict(zip(distinct, parser.parse(units, distinct), strict=True))
