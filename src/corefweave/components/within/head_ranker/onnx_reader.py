"""A ranker as it was exported: in int8, on a CPU, with neither torch nor a download."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from corefweave.config import Effort
from corefweave.encoders.onnx_session import Session
from corefweave.encoders.tokenizer import Tokenizer
from corefweave.errors import CorefweaveError
from corefweave.nn.hardware import core_count
from corefweave.nn.threads import Result, Task, in_threads
from corefweave.storage.files import digest, file_digest


class ExportedFiles(NamedTuple):
    windows: Path
    pairs: Path


def exported_files(folder: Path, effort: Effort) -> ExportedFiles:
    return ExportedFiles(*(folder / f"ranker-{effort}-{p}.onnx" for p in ExportedFiles._fields))


class OnnxReader:
    """A `Reader`."""

    def __init__(self, folder: Path, effort: Effort) -> None:
        files = exported_files(folder, effort)
        self.read_window, self.score_pairs = map(Session, files)
        notes, weights = self.read_window.notes, folder / f"ranker-{effort}.safetensors"
        if weights.exists() and notes["weights"] != file_digest(weights):
            raise CorefweaveError(
                f"{files.windows} was exported from other weights than {weights}. Copy the whole "
                "model again, or run its workflow again."
            )
        self.tokenizer = Tokenizer(notes["tokenizer"], int(notes["max_tokens"]))
        self.key = digest([*map(file_digest, files), Session.VERSION])

    def map(
        self, work: Callable[[Task], Result], tasks: Sequence[Task], label: str
    ) -> Iterator[Result]:
        return in_threads(work, tasks, label, core_count())
