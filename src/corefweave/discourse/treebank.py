"""Gold trees over a collection's sentences, and Parseval scores against them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from corefweave.discourse.parser import Parser
from corefweave.discourse.segmenter import Segmenter, Segments
from corefweave.discourse.units import Units
from corefweave.encoders.vectors import Vectors
from corefweave.scoring.metrics import ratio
from corefweave.text.collection import Collection
from corefweave.text.rst import Node, Tree, right_branching


class Analysis(NamedTuple):
    """Texts with their EDUs and trees, gold or predicted."""

    texts: list[range]
    segments: Segments
    trees: Sequence[Tree]


def gold_analysis(collection: Collection, documents: Sequence[int]) -> Analysis:
    """From the documents' keys `edus` (where each begins) and `tree`."""
    texts = [collection.document_sentences[document] for document in documents]
    segments, trees = {}, []
    for document, text in zip(documents, texts, strict=True):
        keys = collection.documents[document].model_extra or {}
        edu_starts = set(keys["edus"])
        for sentence in text:
            offsets = collection.sentences[sentence].offsets
            segments[sentence] = [
                word for word, offset in enumerate(offsets) if offset in edu_starts
            ]
        trees.append([Node(*node) for node in keys["tree"]])
    return Analysis(texts, segments, trees)


def evaluate(
    segmenter: Segmenter, parser: Parser, vectors: Vectors, gold: Analysis, training: Analysis
) -> dict[str, Any]:
    """The baseline cuts at sentences only, and gives every node the commonest label."""
    predicted = segmenter.segment(vectors, list(gold.segments))
    label = Counter(node[3:] for tree in training.trees for node in tree).most_common(1)[0][0]
    sentences_only = {sentence: [0] for sentence in gold.segments}
    analyses = {
        "gold_edus": gold._replace(trees=parser.parse(Units(vectors, gold.segments), gold.texts)),
        "end_to_end": Analysis(
            gold.texts, predicted, parser.parse(Units(vectors, predicted), gold.texts)
        ),
        "right_branching_gold_edus": gold._replace(
            trees=[right_branching(len(tree) + 1, *label) for tree in gold.trees]
        ),
        "right_branching_end_to_end": Analysis(
            gold.texts, sentences_only, [right_branching(len(text), *label) for text in gold.texts]
        ),
    }
    return {name: parseval(gold, analysis) for name, analysis in analyses.items()}


def parseval(gold: Analysis, predicted: Analysis) -> dict[str, float]:
    """Micro-averaged F1 of EDU starts, and of inner nodes (original Parseval) with the root."""
    key, response = _items(gold), _items(predicted)
    return {
        name: 100 * ratio(2 * len(key[name] & response[name]), len(key[name]) + len(response[name]))
        for name in key
    }


def _items(analysis: Analysis) -> dict[str, set[tuple]]:
    items: dict[str, set[tuple]] = {
        name: set() for name in ("seg", "span", "nuclearity", "relation")
    }
    for text, tree in zip(analysis.texts, analysis.trees, strict=True):
        starts = [(sentence, word) for sentence in text for word in analysis.segments[sentence]]
        items["seg"].update(starts)
        starts.append((text.stop, 0))
        for node in tree:
            span = starts[node.start], starts[node.stop]
            items["span"].add(span)
            items["nuclearity"].add((span, node.nuclearity))
            items["relation"].add((span, node.relation))
    return items
