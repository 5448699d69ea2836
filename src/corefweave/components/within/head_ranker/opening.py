"""Choosing the back end that a model's ranker runs on."""

from pathlib import Path

from corefweave.components.base import ModelFiles
from corefweave.components.within.head_ranker.onnx_reader import OnnxReader
from corefweave.components.within.head_ranker.reading import Reader
from corefweave.config import Effort, HeadRankerSettings
from corefweave.encoders.first_use import exported_once
from corefweave.encoders.hub import fingerprint
from corefweave.nn.hardware import choose_device, chosen_device
from corefweave.storage.files import file_digest
from corefweave.storage.fingerprints import source_digest

EXPORTING_CODE = [f"components/within/head_ranker/{n}.py" for n in ("export", "network", "passes")]


def open_reader(files: ModelFiles, effort: Effort) -> tuple[Reader, list[str]]:
    """Also the pretrained encoder that it needs, unless the model's folder holds an export."""
    is_on_cpu = (chosen_device.get() or choose_device("auto")) == "cpu"
    if is_on_cpu and effort in files.description.get("int8", ()):
        return OnnxReader(files.folder, effort), []
    settings = files.read(f"settings.{effort}_ranker", HeadRankerSettings)
    if is_on_cpu and effort in files.description.get("int8_on_first_use", ()):
        return _exported(files.folder, effort, settings), [settings.encoder]
    from corefweave.components.within.head_ranker.torch_reader import TorchReader  # slow to import

    return TorchReader(files.folder, effort, settings), [settings.encoder]


def _exported(source: Path, effort: Effort, settings: HeadRankerSettings) -> OnnxReader:
    def export(folder: Path) -> None:
        from corefweave.components.within.head_ranker.export import export_ranker  # needs torch

        export_ranker(source, effort, settings, folder)

    weights = file_digest(source / f"ranker-{effort}.safetensors")
    made_from = [weights, fingerprint(settings.encoder), source_digest(*EXPORTING_CODE)]
    return exported_once(settings.encoder, made_from, export, lambda f: OnnxReader(f, effort))
