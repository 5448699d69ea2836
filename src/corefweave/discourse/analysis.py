"""Segmenting and parsing texts with the models saved in a folder."""

from collections.abc import Iterable
from pathlib import Path

from corefweave.config import ParserSettings
from corefweave.discourse.parser import Parser
from corefweave.discourse.segmenter import Segmenter
from corefweave.discourse.units import Units
from corefweave.encoders.vectors import Vectors
from corefweave.nn.weights import load_weights
from corefweave.text.rst import Tree

Text = tuple[int, ...]  # sentences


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
