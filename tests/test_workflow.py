import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest
import yaml

from corefweave import CorefweaveError
from corefweave.config import Config, load_config
from corefweave.stages import manifest
from corefweave.stages.graph import STAGES
from corefweave.stages.preflight import check_ready
from corefweave.stages.runner import run_stage

ROOT = Path(__file__).parents[1]


def call(folder, *command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        command,
        cwd=folder,
        env={**os.environ, "PATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def succeed(folder, *command):
    result = call(folder, *command)
    assert result.returncode == 0, result.stdout
    return result.stdout


def built(output):
    return set(re.findall(r"^(\w+) took \d+ s", output, re.MULTILINE))


def set_key(folder, section, key, value):
    config = yaml.safe_load((folder / "config.yaml").read_text())
    config[section][key] = value
    (folder / "config.yaml").write_text(yaml.safe_dump(config))


@pytest.fixture
def project(tiny_project, tmp_path):
    """A copy of the finished pipeline."""
    return shutil.copytree(tiny_project, tmp_path / "project")


def test_dvc_describes_the_same_graph():
    described = yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"]
    assert list(described) == [*STAGES, "metrics"]
    for name, own in described.items():
        inputs = [Path(path).name for path in own["deps"] if path.startswith("results/")]
        assert own["cmd"] == f"corefweave stage {name}"
        assert inputs == list(STAGES[name].inputs if name in STAGES else STAGES)
    for name, stage in STAGES.items():
        assert set(described[name]["params"][0]["config.yaml"]) - {"preset", "data_dir"} == set(
            stage.settings
        )


def test_config_yaml_and_the_stages_cover_every_section():
    assert set(yaml.safe_load((ROOT / "config.yaml").read_text())) == set(Config.model_fields)
    used = {key for stage in STAGES.values() for key in stage.settings}
    assert used == set(Config.model_fields) - {"preset", "data_dir"}


def test_neither_tool_redoes_the_others_work(project):
    shutil.copy(ROOT / "dvc.yaml", project)
    shutil.copy(ROOT / ".dvcignore", project)
    for folder in ("src/corefweave", "workflow/presets", ".dvc"):
        (project / folder).mkdir(parents=True)
    shutil.copy(ROOT / ".dvc/config", project / ".dvc")
    succeed(project, "git", "init")
    snakemake = ["corefweave", "run", "--cores", "8", "--resources", "gpu=1"]

    set_key(project, "clustering", "resolver_weights", [0.5])
    assert built(succeed(project, *snakemake)) == {"model", "evaluation"}
    assert "Nothing to be done" in succeed(project, *snakemake)
    assert built(succeed(project, "dvc", "repro")) == set()

    set_key(project, "clustering", "resolver_weights", [0.25])
    assert built(succeed(project, "dvc", "repro")) == {"model", "evaluation"}
    assert built(succeed(project, *snakemake)) == set()
    assert '"conll"' in succeed(project, "dvc", "metrics", "show", "--json")


@pytest.mark.parametrize(
    ("override", "stale"),
    [
        ({"bridges": {"event": 2}}, {"bridges", "model"}),
        ({"scorer": {"epochs": 2}}, {"scorer", "model"}),
        ({"data_dir": "elsewhere"}, set()),
    ],
)
def test_a_key_outdates_only_the_stages_that_read_it(tiny_project, tiny_overrides, override, stale):
    config = load_config(tiny_overrides | override)
    with chdir(tiny_project):
        assert {name for name in STAGES if not manifest.is_current(name, config)} == stale


def test_a_changed_file_is_built_again_alike(project, tiny_overrides):
    config, table = load_config(tiny_overrides), project / "results/demo/scorer/pairs-fast.parquet"
    before = table.read_bytes()
    table.write_bytes(b"changed")
    with chdir(project):
        run_stage("scorer", config)
        assert manifest.is_current("candidates", config)
    assert table.read_bytes() == before


def test_a_stages_code_is_what_it_imports_without_comments(tmp_path, monkeypatch):
    def digests(edit):
        package = shutil.copytree(
            ROOT / "src/corefweave",
            tmp_path / str(len(edit)),
            ignore=shutil.ignore_patterns("models"),
        )
        with (package / "discourse/parser.py").open("a") as file:
            file.write(edit)
        monkeypatch.setattr(manifest, "PACKAGE", package)
        return {name: manifest.code_digest(f"stages.{name}") for name in STAGES}

    before, commented, edited = digests(""), digests("# a remark\n"), digests("X = 1\n")
    assert commented == before
    assert {name for name in STAGES if edited[name] != before[name]} == {
        "parser",
        "trees",
        "model",
        "evaluation",
    }


def test_a_failing_stage_leaves_its_folder_as_it_was(project, tiny_overrides):
    with chdir(project):
        with pytest.raises(CorefweaveError, match=r"fewer than scorer\.folds"):
            run_stage("scorer", load_config(tiny_overrides | {"scorer": {"folds": 9}}))
        assert manifest.is_current("scorer", load_config(tiny_overrides))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["brigdes=2"], "brigdes: unknown key"),
        (["bridges={evnt: 2}"], "bridges.evnt: unknown key"),
        (["preset=ecb"], "There is no preset 'ecb'"),
        (["preset=ecbplus", "data_dir=nowhere"], "The corpus ecbplus is missing"),
    ],
)
def test_a_bad_start_gives_one_message_and_no_results(tmp_path, arguments, message):
    result = call(tmp_path, "corefweave", "run", "--cores", "1", "--config", *arguments)
    assert result.returncode != 0
    assert result.stdout.count(message) == 1
    assert "Traceback" not in result.stdout
    assert not (tmp_path / "results").exists()


def test_encoders_that_cannot_do_their_job_are_refused_at_once(tiny_overrides, tiny_encoder):
    for override, message in (
        ({"nsp": {"encoder": tiny_encoder("roberta")}}, "must be a BERT model"),
        ({"discourse_encoder": {"name": tiny_encoder(), "layers": [3]}}, "can go up to 2"),
    ):
        with pytest.raises(CorefweaveError, match=message):
            check_ready(load_config(tiny_overrides | override))


def test_the_paper_preset_runs_on_tiny_encoders(build_project, tiny_overrides, tiny_encoder):
    overrides = tiny_overrides | {"preset": "paper", "clustering": {}}
    overrides["resolver"] = {"whole_encoder": tiny_encoder("longformer"), "width": 8, "epochs": 1}
    overrides["subtopics"] = {"method": "gold"}
    results = build_project(overrides) / "results/paper"
    metrics = json.loads((results / "metrics.json").read_text())
    assert metrics["protocol"]["candidates"] == "lemma heuristic"
    assert metrics["protocol"]["subtopics"] == "gold"
    assert metrics["stages"]["model"]["dev"]["accurate"]["event"]["method"] == "best_first"
    assert {path.stem for path in results.glob("model/resolver*")} == {
        "resolver-event",
        "resolver-entity",
    }
