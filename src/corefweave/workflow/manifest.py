"""A stage's manifest: the recipe that it was built from, and the files that came of it.

Manifests hold no times and no absolute paths, so Snakemake, DVC and other machines agree on them.
"""

from pathlib import Path
from typing import Any

from corefweave.config import Config
from corefweave.storage.files import FORMAT_VERSION, digest, file_digest, read_json, write_json
from corefweave.storage.fingerprints import code_digest
from corefweave.workflow.graph import STAGES, folder_of, input_parts, is_copied, stage_of
from corefweave.workflow.origins import outside_files

MANIFEST = "manifest.json"


def recipe(part: str, config: Config) -> dict[str, Any] | None:
    """None while an input is still missing."""
    name = stage_of(part)
    manifests = {own: folder_of(own, config) / MANIFEST for own in input_parts(name, config)}
    if not all(path.is_file() for path in manifests.values()):
        return None
    return {
        "format_version": FORMAT_VERSION,
        "settings": config.model_dump(mode="json", include=set(STAGES[name].settings)),
        "code": code_digest(
            "workflow.reuse" if is_copied(name, config) else f"workflow.stages.{name}"
        ),
        "inputs": {other: digest(read_json(path)["files"]) for other, path in manifests.items()},
        "outside": digest([(path.name, file_digest(path)) for path in outside_files(name, config)]),
    }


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
