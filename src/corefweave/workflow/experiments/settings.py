"""The grid's file, and the config of one experiment."""

from pathlib import Path
from typing import Any, Literal

from pydantic import PositiveInt, ValidationError

from corefweave.config import Config, HeldOut, Settings
from corefweave.errors import CorefweaveError, describe
from corefweave.workflow.configuring import read_yaml

Split = Literal["dev", "test"]


class Group(Settings):
    train: str
    tests: tuple[str, ...]
    trained: tuple[str, ...] = ()
    swapped: tuple[str, ...] = ()
    seeds: PositiveInt = 1
    split: Split = "test"
    sample: PositiveInt | None = None


class GridFile(Settings):
    common: dict[str, Any]
    variants: dict[str, dict[str, Any]]
    reference: str
    groups: list[Group]


class Experiment(Config):
    """A config whose stages may lie in the folders of others."""

    held_out: HeldOut | None = None
    homes: dict[str, Path]

    def home(self, stage: str) -> Path:
        return self.homes[stage]


def held_out_of(config: Config) -> HeldOut:
    assert isinstance(config, Experiment) and config.held_out, "only a trial has such documents"
    return config.held_out


def read_grid(path: Path) -> GridFile:
    try:
        grid = GridFile.model_validate(read_yaml(path))
    except ValidationError as error:
        raise CorefweaveError(f"Bad grid in {path}: {describe(error)}.") from error
    named = {variant for group in grid.groups for variant in (*group.trained, *group.swapped)}
    for variant in sorted({grid.reference, *named} - grid.variants.keys()):
        raise CorefweaveError(f"{path} names the variant {variant!r}, but does not define it.")
    trained, swapped = (
        {(group.train, variant) for group in grid.groups for variant in getattr(group, how)}
        for how in ("trained", "swapped")
    )
    for train, variant in sorted(trained & swapped):
        raise CorefweaveError(f"{path} has {variant!r} both trained and swapped for {train}.")
    return grid
