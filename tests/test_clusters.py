import os
import re
import shutil

import pytest
from helpers import ROOT, SNAKEMAKE, built, scores_in, set_keys, succeed

from corefweave import read_documents
from corefweave.corpora.loading import DEMO_FOLDER

pytestmark = pytest.mark.system
needs_slurm = pytest.mark.skipif(
    os.geteuid() != 0 or not shutil.which("slurmctld"), reason="needs root and SLURM's daemons"
)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The demo, run locally. What the checkout has already built is not built again."""
    folder = tmp_path_factory.mktemp("demo")
    shutil.copy(ROOT / "config.yaml", folder)
    if (ROOT / "results/demo").exists():
        shutil.copytree(ROOT / "results/demo", folder / "results/demo")
    succeed(folder, *SNAKEMAKE)
    return folder


def submit(folder, *arguments):
    """Gives the jobs as SLURM describes them."""
    command = ["corefweave", "run", "--seconds-between-status-checks", "1", *arguments]
    script = '"$@" && scontrol --oneliner show job'
    output = succeed(folder, ROOT / "tests/with-slurm", "sh", "-c", script, "sh", *command)
    return re.findall(r"^JobId=.*", output, re.MULTILINE)


def asks_for_a_gpu(jobs, pattern):
    return [bool(re.search(r"gpu[:=]1", job)) for job in jobs if re.search(pattern, job)]


@needs_slurm
def test_the_slurm_profile_gives_a_local_runs_scores(demo, tmp_path):
    options = ["--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "1"]
    jobs = submit(tmp_path, "--profile", "profiles/slurm", *options)
    assert scores_in(tmp_path) == scores_in(demo)
    assert asks_for_a_gpu(jobs, r"Comment=rule_resolver\b") == [True]
    assert asks_for_a_gpu(jobs, r"Comment=\S*prepare") == [False]


@needs_slurm
def test_the_generic_profile_trains_and_resolves_in_shards(demo, tmp_path):
    folder = shutil.copytree(demo, tmp_path / "copy")
    for stage in ("subtopics", "joiner"):
        shutil.rmtree(folder / "results/demo" / stage)
    jobs = submit(folder, "--profile", "profiles/generic")
    assert scores_in(folder) == scores_in(demo)
    assert asks_for_a_gpu(jobs, r"JobName=joiner\b") == [True]

    set_keys(folder, shards=2, resolve={"inputs": [str(DEMO_FOLDER / "corpus.jsonl")]})
    jobs = submit(folder, "resolve", "--profile", "profiles/generic")
    assert asks_for_a_gpu(jobs, r"JobName=input_(documents|links)\b") == [False, True, True]
    assert len(read_documents(folder / "results/demo/resolve/documents.jsonl")) == 22


def test_the_report_has_the_scores_and_the_curves(demo):
    assert built(succeed(demo, *SNAKEMAKE, "--report", "report.html")) == set()
    page = (demo / "report.html").read_text()
    assert all(part in page for part in ("scores.html", "cost.html", "training-curves.png"))
