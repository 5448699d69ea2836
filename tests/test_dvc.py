import json
import shutil

import pytest
from helpers import ROOT, SNAKEMAKE, built, set_keys, succeed

from corefweave.components.names.component import FILES
from corefweave.model.shipped import NEWS

pytestmark = pytest.mark.system
AUTHOR = {
    f"GIT_{role}_{key}": "test@example.org"
    for role in ("AUTHOR", "COMMITTER")
    for key in ("NAME", "EMAIL")
}


def test_a_clone_recomputes_only_what_changes_under_either_tool(project, tmp_path):
    def run(*command):
        return succeed(folder, *command, PYTHONPATH=str(folder / "src"), **AUTHOR)

    def edit(module, stage):
        path = folder / "src/corefweave/workflow/stages" / f"{module}.py"
        line = f'context.output / "{stage}.safetensors")\n'
        path.write_text(path.read_text().replace(line, f"{line}    assert context\n"))

    folder, skipped = project, shutil.ignore_patterns("models", "__pycache__")
    for name in ("src", "workflow", "profiles", "envs"):
        shutil.copytree(ROOT / name, project / name, ignore=skipped)
    (packaged := project / NEWS.relative_to(ROOT)).mkdir(parents=True)
    for name in FILES:  # the demo takes these from the package
        shutil.copy(NEWS / name, packaged)
    (project / ".dvc").mkdir()
    for name in ("Snakefile", "dvc.yaml", ".dvcignore", ".dvc/config", ".dvc/.gitignore"):
        shutil.copy(ROOT / name, project / name)
    # As for a real corpus, whose metrics belong in git.
    ignored = (ROOT / ".gitignore").read_text().replace("/results/demo/\n", "")
    (project / ".gitignore").write_text(ignored)
    run("git", "init")
    run("dvc", "remote", "add", "--default", "store", tmp_path / "store")
    assert built(run("dvc", "repro")) == set()
    run("git", "add", ".")
    run("git", "commit", "--message", "Train")
    run("dvc", "push")

    run("git", "clone", ".", tmp_path / "clone")
    folder = tmp_path / "clone"
    run("dvc", "pull")
    assert built(run(*SNAKEMAKE)) == set()
    assert "Nothing to be done" in run(*SNAKEMAKE)

    set_keys(folder, clustering={"resolver_weights": [0.5]})
    edit("coherence", "nsp")
    assert built(run(*SNAKEMAKE)) == {"nsp", "model", "evaluation"}
    assert built(run("dvc", "repro")) == set()

    edit("pairs", "joiner")
    change = "config.yaml:clustering.resolver_weights=[0.75]"
    assert built(run("dvc", "exp", "run", "-S", change)) == {"joiner", "model", "evaluation"}
    assert built(run(*SNAKEMAKE)) == set()

    assert '"conll"' in run("dvc", "metrics", "show", "--json")
    changes = json.loads(run("dvc", "metrics", "diff", "--json"))["results/demo/metrics.json"]
    assert changes["stages.model.accurate.event.resolver_weight"]["new"] == 0.75
    run("dvc", "plots", "show")
    assert "resolver.csv" in (folder / "dvc_plots/index.html").read_text()
