"""A ranker whose int8 export is too large for the package, and so is made when it is first used."""

from contextlib import suppress
from pathlib import Path

from corefweave.components.within.head_ranker.onnx_reader import OnnxReader, exported_files
from corefweave.config import Effort, HeadRankerSettings
from corefweave.encoders.hub import fingerprint
from corefweave.errors import CorefweaveError
from corefweave.storage.cache import writable_cache
from corefweave.storage.files import digest, file_digest
from corefweave.storage.fingerprints import source_digest
from corefweave.storage.memo import mark_as_used
from corefweave.storage.progress import log

EXPORTING_CODE = (
    "encoders",
    *(f"components/within/head_ranker/{name}.py" for name in ("export", "network", "passes")),
)


def cached_export(source: Path, effort: Effort, settings: HeadRankerSettings) -> OnnxReader:
    weights = file_digest(source / f"ranker-{effort}.safetensors")
    key = digest([weights, fingerprint(settings.encoder), source_digest(*EXPORTING_CODE)])
    folder = writable_cache() / "vectors" / "int8" / key
    with suppress(CorefweaveError):  # absent, evicted or damaged
        for path in exported_files(folder, effort):
            mark_as_used(path)
        return OnnxReader(folder, effort)
    from corefweave.components.within.head_ranker.export import export_ranker  # which needs torch

    log.info("Exporting %s to int8, which is done once.", settings.encoder)
    export_ranker(source, effort, settings, folder)
    return OnnxReader(folder, effort)
