"""Changing the words of an example so that its labels stay true."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from corefweave.components.within.head_ranker.labels import POINTER_REACH, POINTERS, UNKNOWN
from corefweave.components.within.head_ranker.training.examples import (
    COLUMNS,
    IS_HEAD,
    NEW,
    Example,
)


class Edit(NamedTuple):
    """The words from `first` to `stop`, of one sentence, give way to others."""

    first: int
    stop: int
    words: Sequence[str] = ()
    source: int | None = None  # the old word whose labels the new head takes
    head: int = -1  # among the new words
    core: slice | None = None  # if the new words are a whole phrase, those that are its core
    labels: Mapping[str, Any] = MappingProxyType({})  # what else is true of the new head


def edited(example: Example, edits: Iterable[Edit]) -> Example:
    """Of two edits that overlap, the earlier in the text is made."""
    made: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: edit[:2]):
        if not made or made[-1].stop <= edit.first:
            made.append(edit)
    if not made:
        return example
    old_words = example.words
    old_sentence_of = np.repeat(np.arange(len(example.sentences)), np.diff(example.starts))
    words: list[str] = []
    sources: list[int] = []
    sentence_of: list[int] = []
    # Where a pointer to each old word now goes, by the side that it looks to: 0, 1 or -1.
    targets = np.zeros((3, len(old_words)), int)
    heads, done = [], 0
    for edit in [*made, Edit(len(old_words), len(old_words))]:
        targets[:, done : edit.first] = np.arange(edit.first - done) + len(words)
        words += old_words[done : edit.first]
        sources += range(done, edit.first)
        sentence_of += old_sentence_of[done : edit.first].tolist()
        places, done = range(len(words), len(words) + len(edit.words)), edit.stop
        ends = [[places[edit.head]], [places[-1]], [places[0]]] if places else NEW
        targets[:, edit.first : edit.stop] = ends
        words += edit.words
        sources += [NEW] * len(places)
        sentence_of += old_sentence_of[[edit.first] * len(places)].tolist()
        if edit.source is not None:
            sources[places[edit.head]] = edit.source
            heads.append((edit, places))

    sentences: dict[int, list[str]] = {}
    for number, word in zip(sentence_of, words, strict=True):
        sentences.setdefault(number, []).append(word)
    rows = np.array(sources, int)
    new = example._replace(
        sentences=list(map(tuple, sentences.values())),
        labels=_moved_labels(example.labels, rows, targets),
        origins=np.where(rows == NEW, NEW, example.origins[rows]),
    )
    for edit, places in heads:
        _label_head(new, edit, places)
    return new


def _moved_labels(old: np.ndarray, rows: np.ndarray, targets: np.ndarray) -> np.ndarray:
    labels = old[rows]
    labels[rows == NEW] = UNKNOWN
    labels[rows == NEW, IS_HEAD] = 0
    for pointer, side in POINTERS.items():
        column = labels[:, COLUMNS[pointer]]
        known = np.flatnonzero(column != UNKNOWN)
        reached = targets[side, (rows[known] + column[known] - POINTER_REACH).clip(0, len(old) - 1)]
        is_kept = (reached != NEW) & (np.abs(reached - known) <= POINTER_REACH)
        column[known] = np.where(is_kept, reached - known + POINTER_REACH, UNKNOWN)
    return labels


def _label_head(example: Example, edit: Edit, places: range) -> None:
    head = places[edit.head]
    if edit.source not in range(edit.first, edit.stop):  # it has left its clause
        example.labels[head, [COLUMNS[name] for name in ("role", *POINTERS)]] = UNKNOWN
    if edit.core is not None:
        core = places[edit.core]
        example.set(head, start=places[0], core_start=core[0], core_end=core[-1])
    example.set(head, **edit.labels)
