"""Exporting a trained ranker to ONNX, and measuring how far the export agrees with it."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from corefweave.components.within.head_ranker.cues import word_cues
from corefweave.components.within.head_ranker.onnx_reader import exported_files
from corefweave.components.within.head_ranker.passes import PairPass, WindowPass
from corefweave.components.within.head_ranker.reading import Reader, read
from corefweave.components.within.head_ranker.torch_reader import TorchReader
from corefweave.components.within.head_ranker.windows import Sentences, cut_windows
from corefweave.config import Effort, HeadRankerSettings
from corefweave.corpora.loading import DEMO_FOLDER
from corefweave.encoders.onnx_export import export, prepare_for_export
from corefweave.formats.jsonl import read_documents
from corefweave.nn.devices import without_bfloat16
from corefweave.nn.hardware import on_device
from corefweave.storage.files import file_digest
from corefweave.text.collection import Collection


def sample_text() -> Sentences:
    """Ordinary news, which shows how large an encoder's activations are."""
    return [s.words for s in Collection(read_documents(DEMO_FOLDER / "corpus.jsonl")).sentences]


def export_ranker(source: Path, effort: Effort, settings: HeadRankerSettings, folder: Path) -> None:
    sample = sample_text()
    with on_device("cpu"), without_bfloat16():
        reader, files = TorchReader(source, effort, settings), exported_files(folder, effort)
        ranker, tokenizer = reader.ranker, reader.tokenizer
        prepare_for_export(ranker.encoder, lambda: read(reader, sample))
        cues, window = word_cues(sample[:2]), next(cut_windows(tokenizer, sample))
        sentence_of = np.zeros(len(window.words), int)
        notes = {
            "tokenizer": tokenizer.description,
            "max_tokens": str(tokenizer.max_tokens),
            "weights": file_digest(source / f"ranker-{effort}.safetensors"),
        }
        example = *window, sentence_of, sentence_of == 0
        export(WindowPass(ranker), example, files.windows, in_int8=True, notes=notes)
        heads = np.ones((len(cues), ranker.encoder.width), np.float32), cues, np.arange(len(cues))
        export(PairPass(ranker.pairs), (*(part[1:] for part in heads), *heads), files.pairs)


def agreement(one: Reader, other: Reader, texts: Sequence[Sentences]) -> dict[str, float]:
    """For each kind of decision, the percentage that two readers share."""
    same: dict[str, list[np.ndarray]] = defaultdict(list)
    for sentences in texts:
        mine = read(one, sentences)
        mine, theirs = (read(reader, sentences, mine.words.tolist()) for reader in (one, other))
        shared = np.isin(theirs.words, mine.words)
        same["heads"].append((mine.logits > 0) == (theirs.logits[shared] > 0))
        same["tags"].append(mine.tags == theirs.tags[shared])
        same["pointers"].append(mine.pointers == theirs.pointers[shared])
        linked = (r.words[r.pairs[r.pair_logits > 0]] for r in (mine, theirs))
        links = [set(map(tuple, pairs.tolist())) for pairs in linked]
        same["links"].append(np.array([link in links[0] & links[1] for link in set.union(*links)]))
    decisions = {kind: np.concatenate(parts, axis=None) for kind, parts in same.items()}
    return {kind: 100 * float(found.mean()) for kind, found in decisions.items() if len(found)}
