"""Training instances for the coherence model: two orders that differ at one end."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import MultiLabelBinarizer

from corefweave.errors import CorefweaveError
from corefweave.text.collection import Block, Collection

Order = tuple[int, ...]  # sentences

DRAWS_PER_INSTANCE = 20  # a small corpus has fewer distinct instances than may be asked for
LEAST_SHARED_LEMMAS, LEAST_DICE = 4, 0.45  # of two paraphrases


class Instance(NamedTuple):
    better: Order
    worse: Order

    def junctions(self) -> tuple[Order, Order]:
        """From each order, the two adjacent sentences at the end where they differ."""
        end = slice(-2, None) if self.better[0] == self.worse[0] else slice(2)
        return self.better[end], self.worse[end]


class _Gap(NamedTuple):
    """The end at which two orders differ."""

    block: Block
    document: range  # that of the sentences which they share
    edge: int  # the outermost of those
    step: int  # 1 if the orders go on after it, and -1 if they begin before it


def within_document(
    collection: Collection, blocks: Sequence[Block], count: int, longest: int, seed: int
) -> list[Instance]:
    """The better order is the author's; the worse ends or begins elsewhere in the document."""

    def choose(rng: np.random.Generator, gap: _Gap) -> tuple[int, int]:
        return gap.edge + gap.step, gap.document[rng.integers(len(gap.document))]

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

    def choose(rng: np.random.Generator, gap: _Gap) -> tuple[int, int] | None:
        sentences = gap.block.sentences
        one, other = (sentences[i] for i in rng.integers(len(sentences), size=2))
        return None if one in gap.document or other in gap.document else (one, other)

    return _sample(collection, blocks, count, longest, seed, choose)


def borrowed(
    collection: Collection, blocks: Sequence[Block], count: int, longest: int, seed: int
) -> list[Instance]:
    """Both orders cross into a document that has a paraphrase of their last common sentence. The
    better goes on as that document's author did, so no model has to judge them."""
    paraphrases = dict(pair for b in blocks if count for pair in _paraphrases(collection, b))

    def choose(rng: np.random.Generator, gap: _Gap) -> tuple[int, int] | None:
        if not (like := paraphrases.get(gap.edge)):
            return None
        paraphrase = like[rng.integers(len(like))]
        document = collection.document_sentences[collection.sentences[paraphrase].document]
        better, worse = paraphrase + gap.step, document[rng.integers(len(document))]
        is_copy = better in paraphrases.get(gap.edge + gap.step, ())  # and so no crossing at all
        return (better, worse) if better in document and worse not in like and not is_copy else None

    return _sample(collection, blocks, count, longest, seed, choose)


def _paraphrases(collection: Collection, block: Block) -> Iterator[tuple[int, list[int]]]:
    """Each sentence of the block, with those of other documents that share most of its words."""
    language, sentences = collection.language, [collection.sentences[s] for s in block.sentences]
    lemmas = [{language.lemma(w) for w in s.words if language.is_content(w)} for s in sentences]
    has = MultiLabelBinarizer(sparse_output=True).fit_transform(lemmas)
    shared, sizes = (has @ has.T).tocoo(), np.array([len(each) for each in lemmas])
    documents = np.array([sentence.document for sentence in sentences])
    is_like = (
        (shared.data >= LEAST_SHARED_LEMMAS)
        & (2 * shared.data >= LEAST_DICE * (sizes[shared.row] + sizes[shared.col]))
        & (documents[shared.row] != documents[shared.col])
    )
    rows, numbers = shared.row[is_like], np.array(block.sentences)[shared.col[is_like]]
    for row in np.unique(rows):
        yield block.sentences[row], sorted(numbers[rows == row].tolist())


def _sample(
    collection: Collection,
    blocks: Sequence[Block],
    count: int,
    longest: int,
    seed: int,
    choose_ends: Callable[[np.random.Generator, _Gap], tuple[int, int] | None],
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
        gap = _Gap(block, document, *((common[-1], 1) if append else (start, -1)))
        if not all(sentence in document for sentence in (*common, gap.edge + gap.step)):
            continue
        ends = choose_ends(rng, gap)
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
