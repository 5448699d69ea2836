"""Running commands as a user would, and reading what the workflow says."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import yaml
from typer.testing import CliRunner

from corefweave import read_documents
from corefweave.cli import app

ROOT = Path(__file__).parents[1]
SNAKEMAKE = ["corefweave", "run", "--cores", "8", "--resources", "gpu=1"]


def corefweave(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "corefweave", *arguments], capture_output=True, text=True
    )


def start(folder, *command, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.Popen(
        command,
        cwd=folder,
        env={**os.environ, "PATH": path, **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )


def succeed(folder, *command, **variables):
    process = start(folder, *command, **variables)
    output, _ = process.communicate()
    assert process.returncode == 0, output
    return output


def built(output):
    return set(re.findall(r"^([\w/-]+) took \d+ s", output, re.MULTILINE))


def set_keys(folder, **values):
    config = yaml.safe_load((folder / "config.yaml").read_text())
    for key, value in values.items():
        config[key] = config[key] | value if isinstance(value, dict) else value
    (folder / "config.yaml").write_text(yaml.safe_dump(config))


def scores_in(folder):
    metrics = json.loads((folder / "results/demo/metrics.json").read_text())
    return {key: value for key, value in metrics.items() if key not in ("cost", "stages")}


def resolve(*arguments, status=0):
    """In this process, so that a refusal is raised."""
    result = CliRunner().invoke(app, ["resolve", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode())


def stored(folder):
    return {d.id: d.text for d in read_documents(Path(folder, "documents.jsonl"))}


def files_in(folder, hidden=None):
    """Of the hidden ones, all or those that are named."""
    return {
        path.name: path.is_file() and path.read_bytes()
        for path in Path(folder).iterdir()
        if hidden is None or path.name in hidden or not path.name.startswith(".")
    }
