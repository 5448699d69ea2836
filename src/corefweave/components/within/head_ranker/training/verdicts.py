"""What a teacher says of every word of the training texts. It reads them once, for all epochs."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from corefweave.components.vectors import packed
from corefweave.components.within.head_ranker.cues import SENTENCE, word_cues
from corefweave.components.within.head_ranker.labels import POINTER_REACH, UNKNOWN
from corefweave.components.within.head_ranker.reading import LEAST_HEAD_LOGIT, Reader
from corefweave.components.within.head_ranker.training.examples import COLUMNS, TAG_COLUMNS, Example
from corefweave.components.within.head_ranker.windows import Sentences, cut_windows
from corefweave.documents import KINDS
from corefweave.storage.arrays import read_arrays, write_arrays

TEXTS_PER_FILE = 200
_OF_BOTH = "role", "governor", "agent", "patient"
# What a teacher has learnt to say of each kind's heads.
LABELS_OF = {
    "entity": ("type", "form", "plural", "start", "core_start", "core_end", *_OF_BOTH),
    "event": ("event_type", "mood", "trigger_start", "trigger_end", *_OF_BOTH),
}


class Verdicts(NamedTuple):
    """Each has a row for every word, in the order of the examples' origins."""

    logits: np.ndarray  # [words, KINDS]
    labels: np.ndarray  # [words, TAGS + POINTERS]
    top: np.ndarray  # [words, bytes], packed
    lower: np.ndarray
    cues: np.ndarray


def portions(examples: Sequence[Example]) -> list[tuple[str, list[Sentences]]]:
    """The texts of each file of verdicts, after its name."""
    texts = [example.sentences for example in examples if example.sentences]
    starts = range(0, len(texts), TEXTS_PER_FILE)
    return [(f"{start:08}.safetensors", texts[start : start + TEXTS_PER_FILE]) for start in starts]


def write_verdicts(reader: Reader, texts: Sequence[Sentences], path: Path) -> None:
    read = reader.map(lambda text: _verdicts(reader, text), texts, "Reading texts")
    write_arrays(path, _joined(list(read))._asdict())


def read_verdicts(folders: Sequence[Path]) -> Verdicts:
    paths = {path.name: path for folder in folders for path in folder.glob("*.safetensors")}
    return _joined([Verdicts(**read_arrays(paths[name])) for name in sorted(paths)])


def with_verdicts(example: Example, verdicts: Verdicts) -> Example:
    """The teacher describes each head that it finds, as far as the corpus has not."""
    said = np.full_like(example.labels, UNKNOWN)
    said[:, TAG_COLUMNS.start :] = verdicts.labels[example.origins]
    is_open = np.zeros(said.shape, bool)
    for column, kind in enumerate(KINDS):
        known = example.labels[:, column]
        is_found = verdicts.logits[example.origins, column] > LEAST_HEAD_LOGIT
        is_head = np.where(known == UNKNOWN, is_found, known == 1)
        is_open[np.ix_(is_head, [COLUMNS[name] for name in LABELS_OF[kind]])] = True
    is_open &= example.labels == UNKNOWN
    return example._replace(labels=np.where(is_open, said, example.labels))


def _verdicts(reader: Reader, sentences: Sentences) -> Verdicts:
    cues, parts, first = word_cues(sentences), [], 0
    for window in cut_windows(reader.tokenizer, sentences):
        inside = cues[first : (first := first + len(window.words))]
        words, pointers, logits, tags, _, top, lower = reader.read_window(
            *window, inside[:, SENTENCE], np.ones(len(inside), bool)
        )
        labels = np.concatenate([tags, pointers - words[:, None] + POINTER_REACH], axis=1)
        parts.append(Verdicts(logits, labels.astype(np.int8), packed(top), packed(lower), inside))
    return _joined(parts)


def _joined(parts: Sequence[Verdicts]) -> Verdicts:
    return Verdicts(*map(np.concatenate, zip(*parts, strict=True)))
