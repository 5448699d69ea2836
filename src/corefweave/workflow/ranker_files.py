"""The ranker and the names that a stage reads texts with: those trained here, or the packaged."""

from pathlib import Path

from corefweave.components.base import ModelFiles
from corefweave.config import Config, Effort
from corefweave.encoders.hub import can_export
from corefweave.model.shipped import NEWS
from corefweave.workflow.context import StageContext


def ranker_folder(context: StageContext, effort: Effort) -> Path:
    return context.input(f"{effort}_ranker") if context.reads(f"{effort}_ranker") else NEWS


def names_folder(context: StageContext) -> Path:
    return context.input("name_linker") if context.reads("name_linker") else NEWS


def ranker_files(context: StageContext, effort: Effort) -> ModelFiles:
    """On a CPU it runs in int8 if the finished model will, which is also twice as fast."""
    config = context.config
    in_int8 = effort in (*config.int8, *config.int8_on_first_use) and is_exportable(config, effort)
    description = {"settings": config.model_dump(), "int8_on_first_use": [effort] * in_int8}
    return ModelFiles(ranker_folder(context, effort), description)


def is_exportable(config: Config, effort: Effort) -> bool:
    return can_export(getattr(config, f"{effort}_ranker").encoder)
