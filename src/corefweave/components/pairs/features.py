"""What the cheap scorer sees of a block's mention pairs.

Every pair feature is a whole [mentions, mentions] table, made by matrix products.
"""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from corefweave.components.linking.features import (
    BothWays,
    Columns,
    Features,
    Named,
    gather,
    prefixed,
)
from corefweave.components.pairs.contexts import NEAR_WORDS, MentionContext, mention_features
from corefweave.components.pairs.grids import cosines_of, dense, overlap
from corefweave.components.pairs.word_vectors import WordVectors
from corefweave.encoders.vectors import Vectors
from corefweave.text.collection import Block, Collection
from corefweave.text.tfidf import document_views, tfidf

NEAREST = 100
PRECEDING = 20
LEAST_LIKENESS = 0.02


def block_features(collection: Collection, block: Block, encodings: Sequence[Vectors]) -> Features:
    everyone = [
        MentionContext(collection, collection.mentions[member]) for member in block.mentions
    ]
    words = [WordVectors(everyone, encoding) for encoding in encodings]
    spans = [table.mean(everyone, [m.positions for m in everyone]) for table in words]
    indices, rows = [], []
    for kind in {mention.place.kind: None for mention in everyone}:
        places = torch.tensor([i for i, m in enumerate(everyone) if m.place.kind == kind])
        mentions = [everyone[place] for place in places.tolist()]
        near = _nearest_pairs(mentions, [table[places] for table in spans])
        tables = chain(*(f(mentions) for f in (_string_tables, _context_tables, _position_tables)))
        for number, both in enumerate(zip(words, encodings, strict=True)):
            tables = chain(tables, prefixed(f"encoder_{number}", _vector_tables(mentions, *both)))
        indices.append(places.numpy()[near])
        rows.append(gather(tables, near))
    ends = np.concatenate(indices)
    pairs = {name: np.concatenate([of_kind[name] for of_kind in rows]) for name in rows[0]}
    pairs |= _document_features(collection, block, everyone, ends, encodings[0])
    vectors = torch.cat([*map(normalize, spans)], 1).numpy()
    return Features(ends, pairs, mention_features(everyone), vectors)


def _nearest_pairs(mentions: list[MentionContext], vectors: Sequence[Tensor]) -> np.ndarray:
    """[pairs, 2]: each mention with those most like it, and those just before it in its text."""
    likeness = sum(map(cosines_of, vectors), overlap([m.lemmas for m in mentions]))
    nearest = likeness.topk(min(NEAREST, len(mentions)), sorted=False).indices
    chosen = torch.zeros_like(likeness, dtype=torch.bool).scatter(1, nearest, True)
    documents = torch.tensor([m.place.document for m in mentions])
    chosen |= (documents[:, None] == documents).tril(PRECEDING).triu()
    return (chosen | chosen.T).triu(1).nonzero().numpy()


def _string_tables(mentions: list[MentionContext]) -> Iterator[Named]:
    yield "lemmas", overlap([m.lemmas for m in mentions])
    yield "head_lemma", overlap([[m.head] for m in mentions])
    yield "head_word", overlap([[m.head_word.lower()] for m in mentions])
    yield "head_stem", overlap([[m.head[:4]] for m in mentions])
    yield "all_lemmas", overlap([[" ".join(m.lemmas)] for m in mentions])
    yield "names", overlap([m.name_lemmas() for m in mentions])
    yield "numbers", overlap([[word for word in m.words if word[0].isdigit()] for m in mentions])
    yield "initials", overlap([_initials(m.words) for m in mentions])
    spellings = [f" {' '.join(m.words).lower()} " for m in mentions]
    trigrams = [[text[i : i + 3] for i in range(len(text) - 2)] for text in spellings]
    yield "trigrams", overlap(trigrams)
    present = (tfidf([m.lemmas for m in mentions]) > 0).astype("float32")
    shared = dense(present @ present.T)
    yield "lemmas_contained", BothWays(shared / shared.diagonal())


def _initials(words: Sequence[str]) -> list[str]:
    """The same for "United Nations", "U.N." and "UN"."""
    letters = "".join(w if w.isupper() else w[0] for w in words if w[0].isupper())
    return [letters] if len(letters) > 1 else []


def _context_tables(mentions: list[MentionContext]) -> Iterator[Named]:
    for size in (1, 3):
        yield f"before_{size}", overlap([m.lemmas_at(m.before[:size]) for m in mentions])
        yield f"after_{size}", overlap([m.lemmas_at(m.after[:size]) for m in mentions])
    for name, reach in (("close", 2), ("near", NEAR_WORDS), ("whole", None)):
        around = [(m, m.before[:reach] + m.after[:reach]) for m in mentions]
        yield f"{name}_context", overlap([m.lemmas_at(positions) for m, positions in around])
        yield f"{name}_names", overlap([m.names_at(positions) for m, positions in around])
    yield "figures", overlap([[w for w in m.sentence.words if w[0].isdigit()] for m in mentions])
    # The mention within the other's context: "Jeffs" beside "leader", in apposition.
    bags = tfidf(
        [m.lemmas for m in mentions] + [m.lemmas_at(m.before[:2] + m.after[:2]) for m in mentions]
    )
    yield "apposition", BothWays(dense(bags[: len(mentions)] @ bags[len(mentions) :].T))


def _position_tables(mentions: list[MentionContext]) -> Iterator[Named]:
    def gaps(values: list[int]) -> Tensor:
        positions = torch.tensor([value - values[0] for value in values], dtype=torch.float32)
        return (positions[:, None] - positions).abs()

    same_document = gaps([m.place.document for m in mentions]) == 0
    sentence_gap = gaps([m.place.sentence for m in mentions])
    same_sentence = sentence_gap == 0
    nearness = same_document / gaps(list(range(len(mentions)))).clamp(min=1).sqrt()
    yield "same_document", same_document
    yield "same_sentence", same_sentence
    yield "sentence_nearness", same_document / (1 + sentence_gap)
    word_gap = gaps([m.head_position for m in mentions])
    yield "word_nearness", same_sentence / word_gap.clamp(min=1).sqrt()
    yield "mention_nearness", nearness
    # Within a document the column's mention is the later one, and so the anaphor.
    pronoun = torch.tensor([any(m.pronoun) for m in mentions])
    yield "later_is_pronoun", nearness * pronoun
    yield "earlier_is_pronoun", nearness * pronoun[:, None]
    capitalised = torch.tensor([m.head_word[0].isupper() for m in mentions])
    yield "later_is_capitalised", same_document * capitalised


def _document_features(
    collection: Collection,
    block: Block,
    mentions: list[MentionContext],
    ends: np.ndarray,
    encoding: Vectors,
) -> Columns:
    sentences: dict[int, list[int]] = {}
    for sentence in block.sentences:
        sentences.setdefault(collection.sentences[sentence].document, []).append(sentence)
    row_of = {document: row for row, document in enumerate(sentences)}
    rows = np.array([row_of[m.place.document] for m in mentions])

    bags = document_views(collection, [*sentences.values()])
    views = {name: dense(view @ view.T) for name, view in bags.items()}
    means = torch.stack(
        [encoding.sentence_means[numbers].mean(0) for numbers in sentences.values()]
    )
    # A block may hold two like incidents. Documents on the same one resemble the same others.
    others = sum(views.values(), torch.zeros(())).fill_diagonal_(0) / len(views)
    nearest = others.amax(1)
    # A document that resembles no other, as when it is alone, must still be its own company.
    company = others + torch.diag(nearest.where(nearest > LEAST_LIKENESS, 1))
    tables: Sequence[Named] = (
        *views.items(),
        ("vectors", cosines_of(means)),
        ("company", cosines_of(company)),
        ("wider_company", cosines_of(company @ company)),
        ("rank", BothWays(company / company.amax(1))),
    )
    return gather(prefixed("document", tables), rows[ends])


def _vector_tables(
    mentions: list[MentionContext], words: WordVectors, encoding: Vectors
) -> Iterator[Named]:
    positions, heads = [m.positions for m in mentions], [[m.head_position] for m in mentions]
    for layer in range(len(words.layers)):
        spans = words.mean(mentions, positions, layer)
        cosines = cosines_of(spans)
        yield f"span_{layer}", cosines
        yield f"head_{layer}", cosines_of(words.mean(mentions, heads, layer))
        yield f"behind_best_{layer}", BothWays(cosines - cosines.clone().fill_diagonal_(-1).amax(1))
    yield "same_neighbours", cosines_of(cosines.clamp(min=0) ** 2)
    yield "centred_span", cosines_of(spans - spans.mean(0))
    for name, window in (
        ("before", [m.before[:3] for m in mentions]),
        ("after", [m.after[:3] for m in mentions]),
        ("near", [m.near for m in mentions]),
        ("context", [m.before + m.after for m in mentions]),
    ):
        yield name, cosines_of(words.mean(mentions, window))
    yield "sentence", cosines_of(encoding.sentence_means[[m.place.sentence for m in mentions]])
    windows = [[m.before[:n] + m.after[:n] for m in mentions] for n in (2, NEAR_WORDS, 15)]
    tables = words.alignments(mentions, [*windows, [p[:12] for p in positions]])
    for name, table in zip(("close", "near", "far", "words"), tables, strict=True):
        yield f"aligned_{name}", BothWays(table)
