"""Documents cut into numbered sentences and mentions: all that a model may see of them."""

import hashlib
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

from corefweave.documents import Document, Kind, Span, SpanAndKind, mention_places
from corefweave.storage.columns import Column, Rows, integers
from corefweave.text.cutting import Cut, cut_texts
from corefweave.text.lang import ENGLISH, Language
from corefweave.text.words import composed

MAX_SENTENCE_WORDS = 150  # a longer run is cut into pieces
LATEST_SENTENCES = 1024  # whose rows are kept: those of a block
UNREAD = "corefweave_unread"  # the key of a document's `Unread` spans, for the length of a run

MentionKey = tuple[str, int, int, Kind]  # document id, start, end


class Unread(NamedTuple):
    """A span that the collection leaves out, but for any sentence in it that has a mention."""

    start: int
    end: int
    reason: str


class Sentence(NamedTuple):
    document: int
    position: int  # in its document
    words: tuple[str, ...]
    offsets: Sequence[int]  # where each word starts in the text
    ends: Sequence[int]


class MentionSpan(NamedTuple):
    """Where a mention is. One that overruns its sentence is read up to the sentence's end."""

    document: int
    span: Span
    kind: Kind
    sentence: int
    words: slice  # of the sentence


class Block(NamedTuple):
    """A subtopic or, if that is too large, a part of it."""

    number: int
    subtopic: int
    sentences: list[int]
    mentions: list[int]


class Collection:
    """Numbered by content, so that neither ids nor file order can change a result."""

    def __init__(
        self,
        documents: Iterable[Document],
        language: Language = ENGLISH,
        earlier: "Collection | None" = None,
    ) -> None:
        """Texts that an `earlier` collection has are not cut into words again."""
        self.language = language
        self.documents = sorted(documents, key=_content_key)
        texts, known = [d.text for d in self.documents], earlier._cuts if earlier else {}
        self._cuts: dict[str, Cut] = {text: known[text] for text in texts if text in known}
        self._cuts |= cut_texts((text for text in texts if text not in known), language)
        numbering = _Numbering([self._cuts[text] for text in texts])
        for document in self.documents:
            numbering.add(document, self._cuts[document.text])
        self.sentences = numbering.sentences.to_read()
        self.mentions = numbering.mentions.to_read()
        self.document_sentences = numbering.document_sentences
        self.document_mentions = numbering.document_mentions
        self.paragraphs = numbering.paragraphs.to_read()  # of sentences
        self.sentence_mentions = numbering.sentence_mentions.to_read()

    def whole(self) -> "Collection":
        """With the unread sentences too. Documents and mentions keep their numbers."""
        if not any(map(unread_spans, self.documents)):
            return self
        cleared = (document.model_copy(update={UNREAD: ()}) for document in self.documents)
        return Collection(cleared, self.language, self)

    def mention_words(self, mention: MentionSpan) -> tuple[str, ...]:
        return self.sentences[mention.sentence].words[mention.words]

    def sentence_text(self, number: int, words: slice = slice(None)) -> str:
        """As the document has it."""
        sentence = self.sentences[number]
        text = self.documents[sentence.document].text
        return text[sentence.offsets[words][0] : sentence.ends[words][-1]]

    def mention_keys(self) -> Iterator[MentionKey]:
        """They name the mentions in any collection, where numbers hold in this one alone."""
        return ((self.documents[m.document].id, *m.span, m.kind) for m in self.mentions)

    def mention_numbers(self, document: int) -> dict[tuple[Span, Kind], int]:
        run = self.document_mentions[document]
        return {
            (m.span, m.kind): n
            for n, m in enumerate(self.mentions[run.start : run.stop], run.start)
        }

    def gold_chains(self) -> list[str | None]:
        """The chain that each mention came with. For training and scoring; no model reads it."""
        chains = {
            (number, (mention.start, mention.end), mention.kind): mention.chain
            for number, document in enumerate(self.documents)
            for mention in reversed(document.mentions or ())
        }
        return [chains[member.document, member.span, member.kind] for member in self.mentions]


class _Numbering:
    """A collection's sentences and mentions, as its documents are added."""

    def __init__(self, cuts: Sequence[Cut]) -> None:
        self.sentences = Rows(partial(_sentence, cuts), *integers(4), latest=LATEST_SENTENCES)
        self.mentions = Rows(_mention, Column[Kind](), *integers(6))
        self.paragraphs, self.sentence_mentions = (
            Rows(range, *integers(2), latest=LATEST_SENTENCES) for _ in range(2)
        )
        self.document_sentences: list[range] = []
        self.document_mentions: list[range] = []

    def add(self, document: Document, cut: Cut) -> None:
        (offsets, ends), breaks = cut.edges(0, cut.size), set(cut.paragraph_starts)
        word_spans = {
            (start, end, kind): (bisect_right(ends, start), bisect_left(offsets, end))
            for start, end, kind in _distinct_mentions(document)
        }
        if document.sentences is None:
            starts = set(cut.sentence_starts)
        else:
            starts = {bisect_right(ends, start) for start, _ in document.sentences}
        edges = [edge for span in unread_spans(document) for edge in span[:2]]
        starts.update(bisect_left(offsets, edge) for edge in edges)  # no mention crosses a gap
        for first, stop in word_spans.values():
            starts.difference_update(range(first + 1, stop))
        bounds = [
            piece
            for first, stop in pairwise(sorted({0, *starts, cut.size}))
            for piece in range(first, stop, MAX_SENTENCE_WORDS)
        ]

        pieces = list(pairwise([*bounds, cut.size]))
        if edges:
            needed = {bisect_right(bounds, first) - 1 for first, _ in word_spans.values()}
            pieces = [
                piece
                for place, piece in enumerate(pieces)
                if place in needed or bisect_right(edges, offsets[piece[0]]) % 2 == 0
            ]
            bounds = [first for first, _ in pieces]
            breaks.update(bounds[:1])

        number, base, count = len(self.document_sentences), len(self.sentences), len(self.mentions)
        self.sentences.extend((number, position, *piece) for position, piece in enumerate(pieces))
        self.document_sentences.append(range(base, len(self.sentences)))
        openers = [base + position for position, first in enumerate(bounds) if first in breaks]
        self.paragraphs.extend(pairwise([*openers, len(self.sentences)]))

        positions = [bisect_right(bounds, first) - 1 for first, _ in word_spans.values()]
        self.mentions.extend(
            (
                kind,
                number,
                start,
                end,
                base + n,
                first - bounds[n],
                min(stop, pieces[n][1]) - bounds[n],
            )
            for ((start, end, kind), (first, stop)), n in zip(
                word_spans.items(), positions, strict=True
            )
        )
        self.document_mentions.append(range(count, len(self.mentions)))
        firsts = (count + bisect_left(positions, position) for position in range(len(pieces) + 1))
        self.sentence_mentions.extend(pairwise(firsts))


def unread_spans(document: Document) -> list[Unread]:
    return [Unread(*span) for span in (document.model_extra or {}).get(UNREAD, ())]


def _sentence(cuts: Sequence[Cut], document: int, position: int, first: int, stop: int) -> Sentence:
    cut = cuts[document]
    return Sentence(document, position, cut.words(first, stop), *cut.edges(first, stop))


def _mention(
    kind: Kind, document: int, start: int, end: int, sentence: int, first: int, stop: int
) -> MentionSpan:
    return MentionSpan(document, (start, end), kind, sentence, slice(first, stop))


def _distinct_mentions(document: Document) -> list[SpanAndKind]:
    return sorted(set(mention_places(document)))


def _content_key(document: Document) -> tuple[bytes, array, list[Span]]:
    unspaced = "".join(composed(document.text).split())
    digest = hashlib.sha256(unspaced.encode(errors="replace")).digest()
    spans = ((start, end, kind == "event") for start, end, kind in _distinct_mentions(document))
    return digest, array("i", chain.from_iterable(spans)), list(document.sentences or ())
