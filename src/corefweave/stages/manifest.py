"""A stage's manifest: the recipe that it was built from, and the files that came of it.

Manifests hold no times and no absolute paths, so Snakemake, DVC and other machines agree on them.
"""

import ast
from functools import cache
from pathlib import Path
from typing import Any

from corefweave.config import Config
from corefweave.formats.corpora import local_files
from corefweave.stages.graph import STAGES, results_folder
from corefweave.storage import FORMAT_VERSION, digest, file_digest, read_json, write_json
from corefweave.text.hub import fingerprint

MANIFEST = "manifest.json"
PACKAGE = Path(__file__).parents[1]
# These cannot change a result. The config's values can, and are in the recipe.
UNHASHED_MODULES = {"config", "errors", "progress", "stages.graph"}


def recipe(name: str, config: Config) -> dict[str, Any] | None:
    """None while an input is still missing."""
    stage = STAGES[name]
    manifests = {other: results_folder(config) / other / MANIFEST for other in stage.inputs}
    if not all(path.is_file() for path in manifests.values()):
        return None
    inputs = {other: digest(read_json(path)["files"]) for other, path in manifests.items()}
    if not stage.inputs:
        sources = local_files(getattr(config, name).name, name, config.data_dir) or []
        inputs = {path.name: file_digest(path) for path in sources if path.is_file()}
    for section, model in config.pretrained_models().items():
        if section in stage.settings and Path(model).is_dir():
            inputs[section] = fingerprint(model)
    return {
        "format_version": FORMAT_VERSION,
        "settings": config.model_dump(mode="json", include=set(stage.settings)),
        "code": code_digest(f"stages.{name}"),
        "inputs": inputs,
    }


def is_current(name: str, config: Config) -> bool:
    folder = results_folder(config) / name
    if not (folder / MANIFEST).is_file():
        return False
    stored = read_json(folder / MANIFEST)
    return stored["recipe"] == recipe(name, config) and all(
        (folder / file).is_file() and file_digest(folder / file) == expected
        for file, expected in stored["files"].items()
    )


def write_manifest(folder: Path, built_from: dict[str, Any]) -> None:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    files = {path.relative_to(folder).as_posix(): file_digest(path) for path in paths}
    write_json(folder / MANIFEST, {"recipe": built_from, "files": files})


def code_digest(module: str) -> str:
    """Of a module and all that it imports from the package, but for comments and docstrings."""
    code, waiting = {}, [module]
    while waiting:
        name = waiting.pop()
        path = PACKAGE / f"{name.replace('.', '/')}.py"
        if name not in code and name not in UNHASHED_MODULES and path.is_file():
            code[name], imports = _read_module(path)
            waiting += imports
    return digest(code)


@cache
def _read_module(path: Path) -> tuple[str, list[str]]:
    tree = ast.parse(path.read_bytes())
    imports = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
        elif (
            isinstance(node, ast.ImportFrom)
            and node.module
            and node.module.startswith("corefweave")
        ):
            # An imported name may itself be a module.
            names = [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
            imports += [name.removeprefix("corefweave.") for name in names]
    return ast.unparse(tree), imports
