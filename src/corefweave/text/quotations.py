"""Which words stand in a quotation."""

from collections.abc import Sequence

import numpy as np


def quotation_numbers(sentences: Sequence[Sequence[str]]) -> np.ndarray:
    """For each word, the number of the quotation that it stands in, or 0.

    A quotation of several paragraphs opens again at each, so a mark that begins a sentence always
    opens, and one that ends a sentence always closes.
    """
    numbers, count, inside = [], 0, False
    for words in sentences:
        for place, word in enumerate(words):
            if word == '"':
                was_inside = inside
                inside = place < len(words) - 1 and (place == 0 or not inside)
                count += inside and not was_inside
            numbers.append(count * inside)
    return np.array(numbers, int)
