"""The recipe that a model for news keeps: how each part was trained, and on what inputs."""

from pathlib import Path
from typing import Any

from corefweave.components.within.head_ranker.labels import MATCHES, POINTER_REACH, POINTERS, TAGS
from corefweave.components.within.head_ranker.windows import MARKS
from corefweave.config import Config
from corefweave.documents import KINDS
from corefweave.model.shipped import NEWS
from corefweave.storage.files import FORMAT_VERSION, read_json, write_json
from corefweave.workflow.graph import STAGES, folder_of, inputs_of, parts, with_inputs
from corefweave.workflow.manifest import MANIFEST

RECIPE = "recipe.json"
LINKER_COLUMNS = "columns.json"
SWITCHES = {"train_rankers", "train_names", "shards"}


def ranker_inputs() -> dict[str, Any]:
    """What the weights of a ranker that was trained now would mean."""
    return {
        "kinds": list(KINDS),
        "tags": {tag: list(classes) for tag, classes in TAGS.items()},
        "pointers": list(POINTERS),
        "pointer_reach": POINTER_REACH,
        "marks": MARKS,
        "matches": list(MATCHES),
    }


def stage_settings(stage: str, config: Config) -> dict[str, Any]:
    """Those that shape its output, whichever parts it takes from the package."""
    return config.model_dump(mode="json", include={*STAGES[stage].sections} - SWITCHES)


def write_recipe(folder: Path, config: Config) -> None:
    """Packaged rankers bring their part of the packaged recipe."""
    stages, inputs = {}, {"rankers": ranker_inputs()}
    if not config.train_rankers:
        packaged = read_json(NEWS / RECIPE)
        stages, inputs = packaged["stages"], packaged["inputs"]
    for stage in with_inputs(inputs_of("news_model", config), config):
        built = folder_of(parts(stage, config)[0], config)
        recipe = read_json(built / MANIFEST)["recipe"]
        stages[stage] = {"settings": stage_settings(stage, config)}
        stages[stage] |= {key: recipe[key] for key in ("code", "encoders", "outside")}
        if (built / LINKER_COLUMNS).exists():
            inputs[stage] = read_json(built / LINKER_COLUMNS)
    content = {"preset": config.preset, "stages": stages, "inputs": inputs}
    write_json(folder / RECIPE, {"format_version": FORMAT_VERSION, **content})
