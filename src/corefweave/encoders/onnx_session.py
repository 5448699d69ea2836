"""Running an exported network."""

from pathlib import Path

import numpy as np
import onnxruntime

from corefweave.errors import CorefweaveError
from corefweave.storage.files import check_version


class Session:
    """Each call takes one thread, so that no count of cores can change its rounding."""

    VERSION: str = onnxruntime.__version__

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # it would keep a plan for every length of text
        try:
            self._session = onnxruntime.InferenceSession(
                path,
                options,
                providers=["CPUExecutionProvider"],
                disabled_optimizers=["SkipLayerNormFusion"],  # fused, it is three times as slow
            )
        except Exception as error:  # its errors share no other base
            raise CorefweaveError(f"{path} is damaged ({error}). Copy it again.") from error
        self.notes: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        check_version(self.notes.get("format_version"), path)
        self._inputs = [given.name for given in self._session.get_inputs()]

    def __call__(self, *arrays: np.ndarray) -> list[np.ndarray]:
        return self._session.run(None, dict(zip(self._inputs, arrays, strict=True)))
