"""The turns of a transcript or an interview, each of which opens with a label: "ANN LEE: …"."""

from collections.abc import Container, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

LONGEST_LABEL = 12  # words, as in "SEN. ANN LEE (D-OH), CHAIR OF THE PANEL:"


class Turn(NamedTuple):
    """Its words are numbered through the document."""

    label: range
    speech: range


def find_turns(
    sentences: Sequence[Sequence[str]], paragraphs: Sequence[int], small_words: Container[str]
) -> list[Turn]:
    """A turn runs to the next label. A label with no other is a headline's or a caption's, and so
    has only its paragraph. `paragraphs` are the words that begin one."""
    labels, size = list(_labels(sentences, small_words)), sum(map(len, sentences))
    stops = [*(label.start for label in labels[1:]), size]
    if len(labels) == 1:
        stops = [min((p for p in paragraphs if p > labels[0].stop + 1), default=size)]
    return [Turn(label, range(label.stop + 1, n)) for label, n in zip(labels, stops, strict=False)]


def _labels(sentences: Sequence[Sequence[str]], small_words: Container[str]) -> Iterator[range]:
    for words, start in zip(sentences, accumulate(map(len, sentences), initial=0), strict=False):
        if ":" in words[1 : LONGEST_LABEL + 1] and words[0][0].isupper():
            label = words[: words.index(":")]
            is_name = all(not word.islower() or word in small_words for word in label)
            if is_name and not label[-1].isdigit():  # not "At 10:30"
                yield range(start, start + len(label))
