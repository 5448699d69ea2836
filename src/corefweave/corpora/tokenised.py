"""Laying a tokenised corpus out as text, a sentence per line."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from corefweave.documents import Document, Span


@dataclass(frozen=True)
class Layout:
    text: str
    tokens: dict[Hashable, Span]
    sentences: dict[Hashable, Span]

    def span(self, tokens: Iterable[Hashable]) -> Span:
        """From the first of the tokens to the last, over any gap between them."""
        spans = [self.tokens[token] for token in tokens if token in self.tokens]
        return min(spans)[0], max(spans)[1]

    def document(self, name: str, split: str, **keys: Any) -> Document:
        sentences = tuple(self.sentences.values())
        return Document(id=name, text=self.text, sentences=sentences, split=split, **keys)


def lay_out(tokens: Iterable[tuple[Hashable, Hashable, str]]) -> Layout:
    """Join (sentence key, token key, token) triples. Blank tokens take no place."""
    pieces: list[str] = []
    token_spans: dict[Hashable, Span] = {}
    sentence_spans: dict[Hashable, Span] = {}
    size = 0
    for sentence, key, token in tokens:
        if not (token := token.strip()):
            continue
        separator = " " if sentence in sentence_spans else "\n" if pieces else ""
        start = size + len(separator)
        size = start + len(token)
        pieces.append(separator + token)
        token_spans[key] = (start, size)
        sentence_spans[sentence] = (sentence_spans.get(sentence, (start, size))[0], size)
    return Layout("".join(pieces), token_spans, sentence_spans)
