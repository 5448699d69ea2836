"""Training instances for the coherence model: two orders that differ at one end."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from corefweave.errors import CorefweaveError
from corefweave.text.collection import Block, Collection

Order = tuple[int, ...]  # sentences

DRAWS_PER_INSTANCE = 20  # a small corpus has fewer distinct instances than may be asked for


class Instance(NamedTuple):
    better: Order
    worse: Order

    def junctions(self) -> tuple[Order, Order]:
        """From each order, the two adjacent sentences at the end where they differ."""
        end = slice(-2, None) if self.better[0] == self.worse[0] else slice(2)
        return self.better[end], self.worse[end]


def within_document(
    collection: Collection, blocks: Sequence[Block], count: int, longest: int, seed: int
) -> list[Instance]:
    """The better order is the author's; the worse ends or begins elsewhere in the document."""

    def choose(
        rng: np.random.Generator, block: Block, document: range, neighbour: int
    ) -> tuple[int, int]:
        return neighbour, document[rng.integers(len(document))]

    instances = _sample(collection, blocks, count, longest, seed, choose)
    if not instances:
        raise CorefweaveError(
            "No sentence orders can be made. Train and dev each need a document of three or more "
            "sentences, with mentions."
        )
    return instances


def cross_document(
    collection: Collection, blocks: Sequence[Block], count: int, longest: int, seed: int
) -> list[Instance]:
    """Both orders cross into another document of the subtopic. Which is better is still open."""

    def choose(
        rng: np.random.Generator, block: Block, document: range, neighbour: int
    ) -> tuple[int, int] | None:
        one, other = (block.sentences[i] for i in rng.integers(len(block.sentences), size=2))
        return None if one in document or other in document else (one, other)

    return _sample(collection, blocks, count, longest, seed, choose)


def _sample(
    collection: Collection,
    blocks: Sequence[Block],
    count: int,
    longest: int,
    seed: int,
    choose_ends: Callable[[np.random.Generator, Block, range, int], tuple[int, int] | None],
) -> list[Instance]:
    rng = np.random.default_rng(seed)
    # The paper drops orders without a mention, so each is built around a sentence that has one.
    anchors = [(b, s) for b in blocks for s in b.sentences if collection.sentence_mentions[s]]
    instances: dict[Instance, None] = {}
    for _ in range(count * DRAWS_PER_INSTANCE if anchors else 0):
        block, anchor = anchors[rng.integers(len(anchors))]
        document = collection.document_sentences[collection.sentences[anchor].document]
        size = int(rng.integers(1, longest))
        start = anchor - int(rng.integers(size))
        common, append = tuple(range(start, start + size)), bool(rng.integers(2))
        neighbour = start + size if append else start - 1
        if not all(sentence in document for sentence in (*common, neighbour)):
            continue
        ends = choose_ends(rng, block, document, neighbour)
        if ends and len({collection.sentences[s].words for s in (*common, *ends)}) == size + 2:
            instances[Instance(*((*common, end) if append else (end, *common) for end in ends))] = (
                None
            )
            if len(instances) == count:
                break
    return list(instances)


def ranking_accuracy(better: np.ndarray, worse: np.ndarray) -> float:
    """The percentage of instances ranked rightly; a tie is half right."""
    return float(50 * (1 + np.sign(better - worse).mean()))
