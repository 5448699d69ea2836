"""From the base settings, a preset and a user's overrides to a config."""

import os
from collections.abc import Mapping
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from corefweave.config import Config
from corefweave.errors import CorefweaveError, describe

JUDGED_ORDERS = 500
UPPER_LAYERS = ("lower_layers", "upper_layers", "adapter_rank")


def pipeline_folder() -> Path:
    """Where the Snakefile is: inside an installed package, or at the top of a checkout."""
    package = Path(__file__).parents[1]
    return package / "pipeline" if (package / "pipeline").is_dir() else package.parents[1]


def load_config(overrides: Mapping[str, Any]) -> Config:
    """The base settings, then the preset's, then `overrides`."""
    presets = {path.stem: path for path in pipeline_folder().glob("workflow/presets/*.yaml")}
    base = read_yaml(presets.pop("base"))
    preset = str(_with_nulls(overrides).get("preset") or base["preset"])
    if preset not in presets:
        raise CorefweaveError(f"There is no preset {preset!r}. Use {', '.join(sorted(presets))}.")
    given = {
        key: value
        for key, value in _with_nulls(overrides).items()
        if value is not None or key not in base
    }
    merged = merge(merge(base, _without_outdated_layers(read_yaml(presets[preset]), given)), given)
    merged["data_dir"] = merged["data_dir"] or os.environ.get("COREFWEAVE_DATA") or None
    try:
        return Config.model_validate(merged)
    except ValidationError as error:
        raise CorefweaveError(
            f"Bad config: {describe(error)}. workflow/presets/base.yaml lists every key."
        ) from error


def _with_nulls(value: Any) -> Any:
    """Snakemake hands on a `null` in --config as text."""
    if isinstance(value, Mapping):
        return {key: _with_nulls(inner) for key, inner in value.items()}
    return None if value in ("null", "~") else value


_parse_yaml = cache(yaml.safe_load)  # the grid of experiments reads the presets a hundred times


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = _parse_yaml(path.read_bytes()) or {}
    except yaml.YAMLError as error:
        raise CorefweaveError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(content, dict):
        raise CorefweaveError(f"{path} must hold 'key: value' lines.")
    return deepcopy(content)


def merge(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in overrides.items():
        if isinstance(base.get(key), Mapping) and isinstance(value, Mapping | None):
            value = merge(_without_outdated(base[key], value or {}), value or {})
        merged[key] = value
    return merged


def _without_outdated(base: Mapping[str, Any], given: Mapping[str, Any]) -> Mapping[str, Any]:
    """The layers that were chosen for one encoder say nothing of another. Whoever names an `nli`
    judge wants orders for it, and whoever gives `days` asks for the cosine that it scales."""
    if given.get("nli") and base.get("cross_document") == 0:
        return {**base, "cross_document": JUDGED_ORDERS}
    if "layers" in base and given.get("encoder", base.get("encoder")) != base.get("encoder"):
        return {**base, "layers": None}
    return {**base, "weights": None} if given.get("days") and "weights" in base else base


def _without_outdated_layers(preset: dict[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """A preset's upper layers lie above its own cached ones, and exclude `trained_layers`."""
    ranker = preset.get("ranker", {})
    encoder, own = (given.get(section) for section in ("document_encoder", "ranker"))
    moves_cached = isinstance(encoder, Mapping) and encoder.keys() & {"name", "layers"}
    trains_cached = isinstance(own, Mapping) and own.get("trained_layers")
    if "upper_layers" in ranker and (moves_cached or trains_cached):
        return preset | {"ranker": {key: ranker[key] for key in ranker.keys() - set(UPPER_LAYERS)}}
    return preset
