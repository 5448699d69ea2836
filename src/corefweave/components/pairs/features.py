"""What the cheap scorer sees of a block's mention pairs.

Every pair feature is a whole [mentions, mentions] table, made by matrix products.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from corefweave.components.pairs.contexts import NEAR_WORDS, MentionContext, mention_features
from corefweave.components.pairs.grids import BothWays, Grid, cosines_of, dense, gather, overlap
from corefweave.components.pairs.word_vectors import WordVectors
from corefweave.encoders.vectors import Vectors
from corefweave.text.collection import Block, Collection
from corefweave.text.tfidf import document_views, tfidf

NEAREST = 100
PRECEDING = 20
LEAST_LIKENESS = 0.02


class Features(NamedTuple):
    ends: Tensor  # [pairs, 2]: mentions of one kind, as places in `block.mentions`
    pairs: Tensor  # [pairs, features]
    mentions: Tensor  # [mentions, features]
    vectors: Tensor  # [mentions, width]

    def share_a_lemma(self) -> Tensor:
        return self.pairs[:, 0] > 0  # the first of the string tables


def block_features(collection: Collection, block: Block, encodings: Sequence[Vectors]) -> Features:
    everyone = [
        MentionContext(collection, collection.mentions[member]) for member in block.mentions
    ]
    words = [WordVectors(everyone, encoding) for encoding in encodings]
    spans = [own.mean(everyone, [m.positions for m in everyone]) for own in words]
    indices, rows = [], []
    for kind in {mention.mention.kind: None for mention in everyone}:
        places = torch.tensor([i for i, m in enumerate(everyone) if m.mention.kind == kind])
        mentions = [everyone[place] for place in places.tolist()]
        first, second = _nearest_pairs(mentions, [own[places] for own in spans])
        tables = chain(
            _string_tables(mentions),
            _context_tables(mentions),
            _position_tables(mentions),
            *(_vector_tables(mentions, *both) for both in zip(words, encodings, strict=True)),
        )
        indices.append(torch.stack([places[first], places[second]], dim=1))
        rows.append(gather(tables, first, second, len(mentions)))
    ends = torch.cat(indices)
    documents = _document_features(collection, block, everyone, ends, encodings[0])
    pairs = torch.cat([torch.cat(rows), documents], dim=1)
    return Features(ends, pairs, mention_features(everyone), torch.cat([*map(normalize, spans)], 1))


def _nearest_pairs(mentions: list[MentionContext], vectors: Sequence[Tensor]) -> Tensor:
    """[2, pairs]: each mention with those most like it, and those just before it in its text."""
    likeness = sum(map(cosines_of, vectors), overlap([m.lemmas for m in mentions]))
    nearest = likeness.topk(min(NEAREST, len(mentions)), sorted=False).indices
    chosen = torch.zeros_like(likeness, dtype=torch.bool).scatter(1, nearest, True)
    documents = torch.tensor([m.mention.document for m in mentions])
    chosen |= (documents[:, None] == documents).tril(PRECEDING).triu()
    return (chosen | chosen.T).triu(1).nonzero().T


def _string_tables(mentions: list[MentionContext]) -> Iterator[Grid]:
    yield overlap([m.lemmas for m in mentions])
    yield overlap([[m.head] for m in mentions])
    yield overlap([[m.head_word.lower()] for m in mentions])
    yield overlap([[m.head[:4]] for m in mentions])
    yield overlap([[" ".join(m.lemmas)] for m in mentions])
    yield overlap([m.language.name_lemmas(m.words) for m in mentions])
    yield overlap([[word for word in m.words if word[0].isdigit()] for m in mentions])
    yield overlap([_initials(m.words) for m in mentions])
    spellings = [f" {' '.join(m.words).lower()} " for m in mentions]
    yield overlap([[text[i : i + 3] for i in range(len(text) - 2)] for text in spellings])
    present = (tfidf([m.lemmas for m in mentions]) > 0).astype("float32")
    shared = dense(present @ present.T)
    yield BothWays(shared / shared.diagonal())


def _initials(words: Sequence[str]) -> list[str]:
    """The same for "United Nations", "U.N." and "UN"."""
    letters = "".join(w if w.isupper() else w[0] for w in words if w[0].isupper())
    return [letters] if len(letters) > 1 else []


def _context_tables(mentions: list[MentionContext]) -> Iterator[Grid]:
    for size in (1, 3):
        yield overlap([m.lemmas_at(m.before[:size]) for m in mentions])
        yield overlap([m.lemmas_at(m.after[:size]) for m in mentions])
    for reach in (2, NEAR_WORDS, None):
        yield overlap([m.lemmas_at(m.before[:reach] + m.after[:reach]) for m in mentions])
        yield overlap([m.names_at(m.before[:reach] + m.after[:reach]) for m in mentions])
    yield overlap([[w for w in m.sentence.words if w[0].isdigit()] for m in mentions])
    # The mention within the other's context: "Jeffs" beside "leader", in apposition.
    bags = tfidf(
        [m.lemmas for m in mentions] + [m.lemmas_at(m.before[:2] + m.after[:2]) for m in mentions]
    )
    yield BothWays(dense(bags[: len(mentions)] @ bags[len(mentions) :].T))


def _position_tables(mentions: list[MentionContext]) -> Iterator[Grid]:
    def gaps(values: list[int]) -> Tensor:
        positions = torch.tensor([value - values[0] for value in values], dtype=torch.float32)
        return (positions[:, None] - positions).abs()

    same_document = gaps([m.mention.document for m in mentions]) == 0
    sentence_gap = gaps([m.mention.sentence for m in mentions])
    same_sentence = sentence_gap == 0
    nearness = same_document / gaps(list(range(len(mentions)))).clamp(min=1).sqrt()
    yield same_document
    yield same_sentence
    yield same_document / (1 + sentence_gap)
    yield same_sentence / gaps([m.head_position for m in mentions]).clamp(min=1).sqrt()
    yield nearness
    # Within a document the column's mention is the later one, and so the anaphor.
    pronoun = torch.tensor([any(m.pronoun) for m in mentions])
    yield nearness * pronoun
    yield nearness * pronoun[:, None]
    yield same_document * torch.tensor([m.head_word[0].isupper() for m in mentions])


def _document_features(
    collection: Collection,
    block: Block,
    mentions: list[MentionContext],
    ends: Tensor,
    encoding: Vectors,
) -> Tensor:
    sentences: dict[int, list[int]] = {}
    for sentence in block.sentences:
        sentences.setdefault(collection.sentences[sentence].document, []).append(sentence)
    row_of = {document: row for row, document in enumerate(sentences)}
    rows = torch.tensor([row_of[m.mention.document] for m in mentions])

    views = [
        dense(view @ view.T) for view in document_views(collection, sentences.values()).values()
    ]
    means = torch.stack([encoding.sentence_means[own].mean(0) for own in sentences.values()])
    # A block may hold two like incidents. Documents on the same one resemble the same others.
    others = sum(views, torch.zeros(())).fill_diagonal_(0) / len(views)
    nearest = others.amax(1)
    # A document that resembles no other, as when it is alone, must still be its own company.
    company = others + torch.diag(nearest.where(nearest > LEAST_LIKENESS, 1))
    tables: Sequence[Grid] = (
        *views,
        cosines_of(means),
        cosines_of(company),
        cosines_of(company @ company),
        BothWays(company / company.amax(1)),
    )
    return gather(tables, rows[ends[:, 0]], rows[ends[:, 1]], len(sentences))


def _vector_tables(
    mentions: list[MentionContext], words: WordVectors, encoding: Vectors
) -> Iterator[Grid]:
    own, heads = [m.positions for m in mentions], [[m.head_position] for m in mentions]
    for layer in range(len(words.layers)):
        spans = words.mean(mentions, own, layer)
        cosines = cosines_of(spans)
        yield cosines
        yield cosines_of(words.mean(mentions, heads, layer))
        yield BothWays(cosines - cosines.clone().fill_diagonal_(-1).amax(1))
    yield cosines_of(cosines.clamp(min=0) ** 2)  # do they resemble the same mentions?
    yield cosines_of(spans - spans.mean(0))
    for window in (
        [m.before[:3] for m in mentions],
        [m.after[:3] for m in mentions],
        [m.near for m in mentions],
        [m.before + m.after for m in mentions],
    ):
        yield cosines_of(words.mean(mentions, window))
    yield cosines_of(encoding.sentence_means[[m.mention.sentence for m in mentions]])
    windows = [[m.before[:n] + m.after[:n] for m in mentions] for n in (2, NEAR_WORDS, 15)]
    yield from map(BothWays, words.alignments(mentions, [*windows, [p[:12] for p in own]]))
