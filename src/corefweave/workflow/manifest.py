"""A stage's manifest: the recipe that it was built from, and the files that came of it.

Manifests hold no times and no absolute paths, so Snakemake, DVC and other machines agree on them.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from corefweave.config import Config
from corefweave.encoders.hub import fingerprint
from corefweave.storage.files import FORMAT_VERSION, digest, file_digest, read_json, write_json
from corefweave.storage.fingerprints import code_digest
from corefweave.workflow.graph import STAGES, folder_of, input_parts, inputs_of, is_copied, stage_of
from corefweave.workflow.origins import outside_files, pretrained_models

MANIFEST = "manifest.json"


def recipe(part: str, config: Config) -> dict[str, Any] | None:
    """None while an input is still missing."""
    name = stage_of(part)
    manifests = {other: folder_of(other, config) / MANIFEST for other in input_parts(name, config)}
    if not all(path.is_file() for path in manifests.values()):
        return None
    return {
        "format_version": FORMAT_VERSION,
        "settings": _settings(name, config),
        "code": stage_code(name, config),
        "encoders": {key: fingerprint(m) for key, m in pretrained_models(name, config).items()},
        "inputs": {other: digest(read_json(path)["files"]) for other, path in manifests.items()},
        "outside": digest([(path.name, file_digest(path)) for path in outside_files(name, config)]),
    }


def stage_code(name: str, config: Config) -> str:
    stage = STAGES[name]
    if is_copied(name, config):
        return code_digest("workflow.reuse")
    return digest([code_digest(stage.module, stage.function), stage.arguments])


def lineages(names: Sequence[str], config: Config, kept: Mapping[str, str]) -> dict[str, str]:
    """For each stage, a digest of its recipe's settings and of its inputs' lineages, which tells
    before anything is built that two configs can share it. Those of `kept` are given."""
    keys: dict[str, str] = {}
    for name in names:
        settings = _settings(name, config) | {"shards": None}
        values = [] if is_copied(name, config) else [*map(settings.get, STAGES[name].sections)]
        inputs = [keys[other] for other in inputs_of(name, config)]
        keys[name] = kept.get(name) or digest([name, name in config.reuse, values, inputs])
    return keys


def _settings(name: str, config: Config) -> dict[str, Any]:
    """Without defaults, so that a key added by a later release outdates nothing."""
    return config.model_dump(mode="json", include={*STAGES[name].sections}, exclude_defaults=True)


def is_current(part: str, config: Config) -> bool:
    folder = folder_of(part, config)
    if not (folder / MANIFEST).is_file():
        return False
    stored = read_json(folder / MANIFEST)
    return stored["recipe"] == recipe(part, config) and all(
        (folder / file).is_file() and file_digest(folder / file) == expected
        for file, expected in stored["files"].items()
    )


def write_manifest(folder: Path, built_from: dict[str, Any]) -> None:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    files = {path.relative_to(folder).as_posix(): file_digest(path) for path in paths}
    write_json(folder / MANIFEST, {"recipe": built_from, "files": files})
