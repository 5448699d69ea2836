"""From words to an encoder's tokens, for every back end."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import tokenizers

from corefweave.text.words import render


class Tokenized(NamedTuple):
    ids: np.ndarray  # [tokens], the two special tokens included
    words: np.ndarray  # [words, 2]: each word's first token and the one after its last


class Tokenizer:
    """From the content of a tokenizer.json. No call changes it, so threads may share it."""

    def __init__(self, description: str, max_tokens: int) -> None:
        self.description, self.max_tokens = description, max_tokens
        self._tokenizer = tokenizers.Tokenizer.from_str(description)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # a "[SEP]" in the user's text stays text

    def __reduce__(self) -> tuple:
        """A copy in a loader's process would otherwise lose the last setting."""
        return Tokenizer, (self.description, self.max_tokens)

    def __call__(self, sentences: Sequence[Sequence[str]]) -> Tokenized:
        text, spans = "", []
        for sentence, inner_spans in map(render, sentences):
            text += " "
            spans += [(len(text) + start, len(text) + end) for start, end in inner_spans]
            text += sentence
        encoded = self._tokenizer.encode(text)
        words, tokens = np.array(spans), np.array(encoded.offsets)[1:-1]
        first = np.searchsorted(tokens[:, 1], words[:, 0], side="right")
        stop = np.searchsorted(tokens[:, 0], words[:, 1], side="left")
        # A word that the tokenizer drops, such as a control character, borrows the next token.
        inside = np.stack([first, np.maximum(stop, first + 1)], axis=1)
        return Tokenized(np.array(encoded.ids), inside + 1)
