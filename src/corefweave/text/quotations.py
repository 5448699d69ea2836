"""Which words stand in a quotation."""

from collections.abc import Mapping, Sequence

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


def find_quotations(
    words: Sequence[str],
    marks: Mapping[int, str],
    sentence_of: Sequence[int],
    paragraphs: Sequence[int],
) -> list[range]:
    """The words of each outermost quotation, whole, however many sentences it runs over.

    `marks` says of each quotation mark whether it can `open` or `close` one, and `paragraphs` are
    the words that begin one. A quotation that a paragraph leaves open goes on if the next opens
    again, and else ends there.
    """
    found, breaks = [], set(paragraphs)
    opened: int | None = None
    for place in sorted({*marks, *breaks}):
        is_again = (
            opened is not None and words[place] == words[opened] and marks.get(place) == "open"
        )
        if opened is not None and place in breaks and not is_again:
            found += [range(opened + 1, place)] * (words[opened] == '"')  # or an apostrophe
            opened = None
        if opened is None:
            opened = place if marks.get(place) == "open" else None
        elif is_again:
            if sentence_of[place - 1] == sentence_of[place]:  # the first was never closed
                opened = place
        elif words[place] == words[opened] and place in marks:
            found.append(range(opened + 1, place))
            opened = None
    if opened is not None and words[opened] == '"':
        found.append(range(opened + 1, len(words)))
    return [inside for inside in found if inside]
