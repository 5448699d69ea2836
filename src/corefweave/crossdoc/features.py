"""What the cheap scorer sees of a block's mention pairs.

Every pair feature is a whole [mentions, mentions] table, made by matrix products.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from corefweave.crossdoc.mentions import NEAR_WORDS, Described, mention_features
from corefweave.crossdoc.tables import both_ways, cosines_of, dense, overlap
from corefweave.crossdoc.word_vectors import WordVectors
from corefweave.subtopics import Block
from corefweave.text.collection import Collection
from corefweave.text.lemmas import content_lemmas, name_lemmas
from corefweave.text.tfidf import document_views, tfidf
from corefweave.text.vectors import Vectors


class Features(NamedTuple):
    ends: Tensor  # [pairs, 2]: every two mentions of one kind, as places in `block.sites`
    pairs: Tensor  # [pairs, features]
    mentions: Tensor  # [mentions, features]
    vectors: Tensor  # [mentions, width]

    def share_a_lemma(self) -> Tensor:
        return self.pairs[:, 0] > 0  # the first of the string tables


def block_features(collection: Collection, block: Block, encodings: Sequence[Vectors]) -> Features:
    everyone = [Described(collection, collection.sites[site]) for site in block.sites]
    documents = list(_document_tables(collection, block, everyone, encodings[0]))
    vectors = torch.zeros(len(everyone), sum(encoding.width for encoding in encodings))
    indices, rows = [], []
    for kind in {mention.site.kind: None for mention in everyone}:
        places = torch.tensor([i for i, m in enumerate(everyone) if m.site.kind == kind])
        mentions = [everyone[place] for place in places.tolist()]
        words = [WordVectors(mentions, encoding) for encoding in encodings]
        vectors[places] = torch.cat([normalize(own.of_mentions[:, -1]) for own in words], dim=1)
        tables = chain(
            _string_tables(mentions),
            _context_tables(mentions),
            _position_tables(mentions),
            *(_vector_tables(mentions, *both) for both in zip(words, encodings, strict=True)),
        )
        first, second = torch.triu_indices(len(mentions), len(mentions), offset=1)
        cells = first * len(mentions) + second
        columns = [table.flatten()[cells].float() for table in tables]
        columns += [table[places[first], places[second]] for table in documents]
        indices.append(torch.stack([places[first], places[second]], dim=1))
        rows.append(torch.stack(columns, dim=1))
    return Features(torch.cat(indices), torch.cat(rows), mention_features(everyone), vectors)


def _string_tables(mentions: list[Described]) -> Iterator[Tensor]:
    yield overlap([m.lemmas for m in mentions])
    yield overlap([[m.head] for m in mentions])
    yield overlap([[m.head_word.lower()] for m in mentions])
    yield overlap([[m.head[:4]] for m in mentions])
    yield overlap([[" ".join(m.lemmas)] for m in mentions])
    yield overlap([name_lemmas(m.words) for m in mentions])
    yield overlap([[word for word in m.words if word[0].isdigit()] for m in mentions])
    yield overlap([_initials(m.words) for m in mentions])
    spellings = [f" {' '.join(m.words).lower()} " for m in mentions]
    yield overlap([[text[i : i + 3] for i in range(len(text) - 2)] for text in spellings])
    present = (tfidf([m.lemmas for m in mentions]) > 0).astype("float32")
    shared = dense(present @ present.T)
    yield from both_ways(shared / shared.diagonal())


def _initials(words: Sequence[str]) -> list[str]:
    """The same for "United Nations", "U.N." and "UN"."""
    letters = "".join(w if w.isupper() else w[0] for w in words if w[0].isupper())
    return [letters] if len(letters) > 1 else []


def _context_tables(mentions: list[Described]) -> Iterator[Tensor]:
    for size in (1, 3):
        yield overlap([content_lemmas(m.at(m.before[:size])) for m in mentions])
        yield overlap([content_lemmas(m.at(m.after[:size])) for m in mentions])
    for reach in (2, NEAR_WORDS, None):
        windows = [m.at(m.before[:reach] + m.after[:reach]) for m in mentions]
        yield overlap([content_lemmas(window) for window in windows])
        yield overlap([name_lemmas(window) for window in windows])
    yield overlap([[w for w in m.sentence.words if w[0].isdigit()] for m in mentions])
    # The mention within the other's context: "Jeffs" beside "leader", in apposition.
    bags = tfidf(
        [m.lemmas for m in mentions]
        + [content_lemmas(m.at(m.before[:2] + m.after[:2])) for m in mentions]
    )
    yield from both_ways(dense(bags[: len(mentions)] @ bags[len(mentions) :].T))


def _position_tables(mentions: list[Described]) -> Iterator[Tensor]:
    def gaps(values: list[int]) -> Tensor:
        positions = torch.tensor(values)
        return (positions[:, None] - positions).abs()

    same_document = gaps([m.site.document for m in mentions]) == 0
    sentence_gap = gaps([m.site.sentence for m in mentions])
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


def _document_tables(
    collection: Collection, block: Block, mentions: list[Described], encoding: Vectors
) -> Iterator[Tensor]:
    sentences: dict[int, list[int]] = {}
    for sentence in block.sentences:
        sentences.setdefault(collection.sentences[sentence].document, []).append(sentence)
    row_of = {document: row for row, document in enumerate(sentences)}
    rows = torch.tensor([row_of[m.site.document] for m in mentions])

    views = [
        dense(view @ view.T) for view in document_views(collection, sentences.values()).values()
    ]
    means = torch.stack([encoding.sentence_means[own].mean(0) for own in sentences.values()])
    # A block may hold two like incidents. Documents on the same one resemble the same others.
    others = sum(views, torch.zeros(())).fill_diagonal_(0) / len(views)
    company = others + torch.diag(others.amax(1))
    for table in (
        *views,
        cosines_of(means),
        cosines_of(company),
        cosines_of(company @ company),
        *both_ways(company / company.amax(1).clamp(min=1e-3)),
    ):
        yield table[rows][:, rows]


def _vector_tables(
    mentions: list[Described], words: WordVectors, encoding: Vectors
) -> Iterator[Tensor]:
    heads = words.mean([[m.head_position] for m in mentions])
    for layer in range(heads.shape[1]):
        spans = words.of_mentions[:, layer]
        cosines = cosines_of(spans)
        yield cosines
        yield cosines_of(heads[:, layer])
        rivals = cosines.clone().fill_diagonal_(-1)
        yield from both_ways(cosines - rivals.amax(1))
    yield cosines_of(cosines.clamp(min=0) ** 2)  # do they resemble the same mentions?

    yield cosines_of(words.mean([m.before[:3] for m in mentions])[:, -1])
    yield cosines_of(words.mean([m.after[:3] for m in mentions])[:, -1])
    yield cosines_of(words.mean([m.near for m in mentions])[:, -1])
    yield cosines_of(words.mean([m.before + m.after for m in mentions])[:, -1])
    yield cosines_of(encoding.sentence_means[[m.site.sentence for m in mentions]])
    yield from both_ways(words.alignment([m.near for m in mentions]))
    yield from both_ways(words.alignment([m.before[:2] + m.after[:2] for m in mentions]))
    yield from both_ways(words.alignment([m.before[:15] + m.after[:15] for m in mentions]))
    yield from both_ways(
        words.alignment([range(m.site.words.start, m.site.words.stop)[:12] for m in mentions])
    )
