"""A vector for each EDU, made once per sentence."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor

from corefweave.discourse.segmenter import Segments
from corefweave.encoders.vectors import Vectors
from corefweave.nn.layers import span_weights
from corefweave.text.collection import Collection


class Units:
    """The EDUs of segmented sentences. A text is any sequence of those sentences."""

    def __init__(self, vectors: Vectors, segments: Segments) -> None:
        self.segments = segments
        self.width = vectors.width
        self._vectors = {}
        for sentence, starts in segments.items():
            states = vectors[sentence]
            tokens = states.tokens[:, -1].float()
            words = pairwise([*starts, len(states.words)])
            spans = torch.tensor([states.token_span(slice(*span)) for span in words])
            parts = (
                span_weights(spans, len(tokens)) @ tokens,
                tokens[spans[:, 0]],
                tokens[spans[:, 1] - 1],
            )
            self._vectors[sentence] = torch.stack(parts, dim=1).half()

    def vectors(self, text: Sequence[int]) -> Tensor:
        """[EDUs, 3, width]: each EDU's mean, first and last token."""
        return torch.cat([self._vectors[sentence] for sentence in text])

    def begins_sentence(self, text: Sequence[int]) -> list[bool]:
        return [word == 0 for sentence in text for word in self.segments[sentence]]

    def find(self, text: Sequence[int], sentence: int, word: int) -> int:
        """The number, within the text, of the EDU that holds a word."""
        before = sum(len(self.segments[earlier]) for earlier in text[: text.index(sentence)])
        return before + bisect_right(self.segments[sentence], word) - 1


def unit_texts(collection: Collection, segments: Segments, text: Sequence[int]) -> list[str]:
    return [
        collection.sentence_text(sentence, slice(*words))
        for sentence in text
        for words in pairwise([*segments[sentence], None])
    ]
