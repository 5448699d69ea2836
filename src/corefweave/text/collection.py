"""Documents cut into numbered sentences and mentions: all that a model may see of them."""

import hashlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from corefweave.documents import Document, Kind, Span
from corefweave.storage.sharing import shared
from corefweave.text.lang import ENGLISH, Language
from corefweave.text.sentences import paragraph_starts
from corefweave.text.words import composed, normalise

MAX_SENTENCE_WORDS = 150  # a longer run is cut into pieces
UNREAD = "corefweave_unread"  # the key of a document's `Unread` spans, for the length of a run

MentionKey = tuple[str, int, int, Kind]  # document id, start, end

_shared_slice = cache(slice)  # no sentence is long, so there are few


class Unread(NamedTuple):
    """A span that the collection leaves out, but for any sentence in it that has a mention."""

    start: int
    end: int
    reason: str


class Sentence(NamedTuple):
    document: int
    position: int  # in its document
    words: tuple[str, ...]
    offsets: tuple[int, ...]  # where each word starts in the text
    ends: tuple[int, ...]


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


class _Words(NamedTuple):
    words: tuple[str, ...]
    offsets: tuple[int, ...]
    ends: tuple[int, ...]
    sentence_starts: set[int]
    paragraph_starts: set[int]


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
        self.sentences: list[Sentence] = []
        self.mentions: list[MentionSpan] = []
        self.document_sentences: list[range] = []
        self.document_mentions: list[range] = []
        self.paragraphs: list[range] = []  # of sentences
        self.sentence_mentions: list[list[int]] = []
        self._words: dict[str, _Words] = {}
        known = earlier._words if earlier else self._words
        for number, document in enumerate(self.documents):
            words = known.get(document.text) or _cut(document.text, language)
            self._add(number, document, self._words.setdefault(document.text, words))

    def _add(self, number: int, document: Document, cut: _Words) -> None:
        words, offsets, ends, breaks = cut.words, cut.offsets, cut.ends, cut.paragraph_starts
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
            for first, stop in pairwise(sorted({0, *starts, len(words)}))
            for piece in range(first, stop, MAX_SENTENCE_WORDS)
        ]

        pieces = list(pairwise([*bounds, len(words)]))
        if edges:
            needed = {bisect_right(bounds, first) - 1 for first, _ in word_spans.values()}
            pieces = [
                piece
                for place, piece in enumerate(pieces)
                if place in needed or bisect_right(edges, offsets[piece[0]]) % 2 == 0
            ]
            bounds = [first for first, _ in pieces]
            breaks = breaks.union(bounds[:1])

        base = len(self.sentences)
        for position, (first, stop) in enumerate(pieces):
            self.sentences.append(
                Sentence(number, position, words[first:stop], offsets[first:stop], ends[first:stop])
            )
            self.sentence_mentions.append([])
        self.document_sentences.append(range(base, len(self.sentences)))
        openers = [base + position for position, first in enumerate(bounds) if first in breaks]
        self.paragraphs += [range(*ends) for ends in pairwise([*openers, len(self.sentences)])]
        self.document_mentions.append(range(count := len(self.mentions), count + len(word_spans)))
        for (start, end, kind), (first, stop) in word_spans.items():
            position = bisect_right(bounds, first) - 1
            sentence = base + position
            size = len(self.sentences[sentence].words)
            inside = _shared_slice(first - bounds[position], min(stop - bounds[position], size))
            self.sentence_mentions[sentence].append(len(self.mentions))
            self.mentions.append(MentionSpan(number, shared((start, end)), kind, sentence, inside))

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

    def mention_keys(self) -> list[MentionKey]:
        """They name the mentions in any collection, where numbers hold in this one alone."""
        return [(self.documents[m.document].id, *m.span, m.kind) for m in self.mentions]

    def mention_numbers(self, document: int) -> dict[tuple[Span, Kind], int]:
        mentions = self.mentions
        return {(mentions[n].span, mentions[n].kind): n for n in self.document_mentions[document]}

    def gold_chains(self) -> list[str | None]:
        """The chain that each mention came with. For training and scoring; no model reads it."""
        chains = {
            (number, (mention.start, mention.end), mention.kind): mention.chain
            for number, document in enumerate(self.documents)
            for mention in reversed(document.mentions or ())
        }
        return [chains[member.document, member.span, member.kind] for member in self.mentions]


def unread_spans(document: Document) -> list[Unread]:
    return [Unread(*span) for span in (document.model_extra or {}).get(UNREAD, ())]


def _cut(text: str, language: Language) -> _Words:
    spans = language.find_words(text)
    words = tuple([normalise(text[start:end]) for start, end in spans])
    offsets, ends = (tuple([shared(span[edge]) for span in spans]) for edge in range(2))
    starts = language.sentence_starts(text, spans, words)
    return _Words(words, offsets, ends, starts, paragraph_starts(text, spans))


def _distinct_mentions(document: Document) -> list[tuple[int, int, Kind]]:
    return sorted({(m.start, m.end, m.kind) for m in document.mentions or ()})


def _content_key(document: Document) -> tuple[bytes, list[tuple[int, int, Kind]], list[Span]]:
    unspaced = "".join(composed(document.text).split())
    digest = hashlib.sha256(unspaced.encode(errors="replace")).digest()
    return digest, _distinct_mentions(document), list(document.sentences or ())
