"""Choosing the back end that a model's ranker runs on."""

from corefweave.components.base import ModelFiles
from corefweave.components.within.head_ranker.first_use import cached_export
from corefweave.components.within.head_ranker.onnx_reader import OnnxReader
from corefweave.components.within.head_ranker.reading import Reader
from corefweave.config import Effort, HeadRankerSettings
from corefweave.nn.hardware import choose_device, chosen_device


def open_reader(files: ModelFiles, effort: Effort) -> tuple[Reader, list[str]]:
    """Also the pretrained encoder that it needs, unless the model's folder holds an export."""
    is_on_cpu = (chosen_device.get() or choose_device("auto")) == "cpu"
    if is_on_cpu and effort in files.description.get("int8", ()):
        return OnnxReader(files.folder, effort), []
    settings = files.read(f"settings.{effort}_ranker", HeadRankerSettings)
    if is_on_cpu and effort in files.description.get("int8_on_first_use", ()):
        return cached_export(files.folder, effort, settings), [settings.encoder]
    from corefweave.components.within.head_ranker.torch_reader import TorchReader  # slow to import

    return TorchReader(files.folder, effort, settings), [settings.encoder]
