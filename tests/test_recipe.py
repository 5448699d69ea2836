"""The recipe that a model for news keeps, and its way into the package."""

import json
import shutil
from contextlib import chdir

import numpy as np
import pytest

from corefweave import CorefweaveError, load
from corefweave.components.base import Runtime
from corefweave.components.joining.chain_features import chain_features
from corefweave.components.linking.scorer import part
from corefweave.components.linking.second_round import second_columns
from corefweave.components.state import State
from corefweave.components.story.features import index_features, story_features
from corefweave.components.story.items import Story
from corefweave.components.story.scorer import places_of
from corefweave.config import EFFORTS
from corefweave.documents import KINDS
from corefweave.model.shipped import NEWS
from corefweave.storage.arrays import read_arrays
from corefweave.text.lang import ENGLISH
from corefweave.workflow.configuring import load_config
from corefweave.workflow.graph import inputs_of, with_inputs
from corefweave.workflow.installing import install
from corefweave.workflow.provenance import ranker_inputs, stage_settings


def inputs_now(folder, stories):
    """What the code would train each part on."""
    pipeline = load(folder)._pipeline
    state, runtime = State.start(stories[:3], ENGLISH), Runtime([], None)
    for name in ("head_ranker_with_events", "stories", "names"):
        state = pipeline.components[name](state, runtime)
    story, weights = Story(state), read_arrays(folder / "story-fast.safetensors")
    mentions = range(len(state.collection.mentions))
    columns = {}
    for name in [*KINDS, *["index"] * ("index_linker" in pipeline.components)]:
        kind = "event" if name == "index" else name
        items, scales = story.items(mentions, kind), part(weights, f"{name}.scales")
        if name == "index":
            first = index_features(items, scales, np.ones((len(items), len(items))))
        else:
            first = story_features(story, items, scales)
        second = second_columns(places_of(items), first.ends, np.zeros(len(first.ends), "f"))
        names = {"items": first.items, "first round": first.pairs, "second round": second}
        columns[name] = {key: list(of_key) for key, of_key in names.items()}
    inputs = {"rankers": ranker_inputs()} | {f"{effort}_linker": columns for effort in EFFORTS}
    if "chain_joiner" in pipeline.components:
        chains = [[item.mention] for item in story.events(mentions)]
        _, features = chain_features(story, chains, part(weights, "event.scales"))
        names = {"items": list(features.items), "pairs": list(features.pairs)}
        inputs |= {f"{effort}_joiner": names for effort in EFFORTS}
    return inputs


def check_recipe(folder, config, stories):
    recipe = json.loads((folder / "recipe.json").read_text())
    stages = with_inputs(inputs_of("news_model", config), config)
    assert {name: stage["settings"] for name, stage in recipe["stages"].items()} == {
        name: stage_settings(name, config) for name in stages
    }
    assert recipe["inputs"] == inputs_now(folder, stories)
    return recipe


def test_the_workflows_model_has_its_recipe(tiny_project, tiny_overrides, stories):
    folder = tiny_project / "results/demo/news_model"
    recipe = check_recipe(folder, load_config(tiny_overrides), stories)
    assert recipe["stages"]["fast_ranker"]["settings"]["fast_ranker"]["taught_epochs"] == 1
    assert "same document" in recipe["inputs"]["fast_linker"]["event"]["first round"]


def test_only_a_current_model_of_a_packaged_preset_is_installed(project, tiny_overrides, tmp_path):
    (package := tmp_path / "package").mkdir()
    (package / "left over.onnx").touch()
    config = load_config(tiny_overrides)
    with chdir(project):
        with pytest.raises(CorefweaveError, match="Only the presets news, ecbplus"):
            install(config, package)
        shutil.move("results/demo", "results/news")
        with pytest.raises(CorefweaveError, match="out of date"):
            install(config.model_copy(update={"preset": "news", "int8": []}), package)
        install(config.model_copy(update={"preset": "news"}), package)
    built = {path.name for path in (project / "results/news/news_model").iterdir()}
    assert {path.name for path in package.iterdir()} == built - {"manifest.json", "cost.json"}
    assert load(package).resolve(["Ann Lee resigned."]).documents


def test_the_packaged_model_is_what_the_preset_news_would_now_train(stories):
    recipe = check_recipe(NEWS, load_config({"preset": "news"}), stories)
    assert recipe["preset"] == "news"
    assert "anchors" in recipe["inputs"]["fast_linker"]["index"]["first round"]
