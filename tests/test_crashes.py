import os
import shutil
import signal
import time

import pytest
from helpers import SNAKEMAKE, scores_in, set_keys, start, succeed

from corefweave.corpora.loading import DEMO_FOLDER

pytestmark = pytest.mark.system
RESOLVE = ["corefweave", "resolve", DEMO_FOLDER / "corpus.jsonl"]


def test_after_kill_9_training_resumes_and_ends_with_the_same_scores(project, tmp_path):
    shutil.rmtree(project / "results/demo/scorer")
    undisturbed = shutil.copytree(project, tmp_path / "undisturbed")
    succeed(undisturbed, *SNAKEMAKE)

    process = start(project, *SNAKEMAKE)
    while process.poll() is None and not any(project.glob("work/demo/scorer/*/scratch/s*")):
        time.sleep(0.01)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    assert "Resuming scorer-fast-first-1" in succeed(project, *SNAKEMAKE)
    assert scores_in(project) == scores_in(undisturbed)


def test_a_job_that_fails_stops_the_run_with_its_own_message(project):
    set_keys(project, subtopics={"method": "kmeans", "k": 999})
    process = start(project, *SNAKEMAKE)
    output = process.communicate()[0]
    assert process.returncode == 1
    assert "K-means cannot make 999 subtopics" in (project / "logs/demo/subtopics.log").read_text()
    assert "Traceback" not in output


def test_two_runs_can_share_a_cache(tiny_model, tmp_path):
    runs = [start(tmp_path, *RESOLVE, "--model", tiny_model, "-o", name) for name in "ab"]
    assert [run.wait() for run in runs] == [0, 0]
    assert (tmp_path / "a/chains.csv").read_bytes() == (tmp_path / "b/chains.csv").read_bytes()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can mount a small disk")
def test_a_full_disk_is_named_and_leaves_no_scraps(tiny_model, tmp_path):
    (tmp_path / "cache").mkdir()
    script = 'mount -t tmpfs -o size=8k small cache && "$@"; echo "status $?"; find cache -type f'
    command = [*RESOLVE, "--model", tiny_model, "-o", "out"]
    output = succeed(tmp_path, "unshare", "--mount", "sh", "-c", script, "sh", *command)
    assert "No space left on device. Free some space" in output
    assert output.endswith("status 1\n")
