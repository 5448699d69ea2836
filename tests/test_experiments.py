import json
import shutil
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import ROOT, SNAKEMAKE, built, set_keys, succeed

from corefweave import CorefweaveError
from corefweave.scoring.metrics import score_chains
from corefweave.scoring.significance import conll, paired_bootstrap, topic_counts
from corefweave.workflow.experiments.grid import Grid
from corefweave.workflow.experiments.report import write_experiments
from corefweave.workflow.experiments.trials import RECORD, UNRECORDED_CODE, update_record
from corefweave.workflow.graph import folder_of
from corefweave.workflow.runner import update

VARIANTS = yaml.safe_load((ROOT / "workflow/experiments.yaml").read_text())["variants"]


def use_grid(folder, *groups):
    groups = [{"train": "demo", "tests": ["demo"], **group} for group in groups]
    grid = {"common": {}, "variants": VARIANTS, "reference": "coherence", "groups": groups}
    (folder / "grid.yaml").write_text(yaml.safe_dump(grid))
    return {"grid": str(folder / "grid.yaml")}


def own_stages(grid, name, other):
    """Those that the one trial needs and the other does not."""
    ours, theirs = (
        {
            folder_of(part, experiment): part
            for experiment, part in grid.jobs(*grid.trials[trial][1:3])
        }
        for trial in (name, other)
    )
    return {ours[folder].partition("/")[0] for folder in ours.keys() - theirs.keys()}


def test_topics_sum_to_the_whole_even_if_chains_cross_them():
    rng = np.random.default_rng(0)
    key, response, topics = (dict(enumerate(rng.integers(n, size=60))) for n in (20, 15, 4))
    totals = topic_counts(key, response, topics).sum(0)
    assert conll(totals) == pytest.approx(score_chains(key, response)["conll"])


def test_the_bootstrap_tells_a_steady_gain_from_one_topics_luck():
    key = {mention: mention // 3 for mention in range(60)}

    def counts(failed):
        response = {m: -1 - m if m // 6 in failed else key[m] for m in key}
        return topic_counts(key, response, {m: m // 6 for m in key})[None]

    assert paired_bootstrap(counts([3]), counts([3])) == (0, 0, 0)
    assert paired_bootstrap(counts([]), counts(range(8))).low > 0
    seeds = np.concatenate([counts([]), counts([]), counts(range(10))])
    assert paired_bootstrap(seeds, counts(range(5))).low < 0  # one bad seed in three
    assert np.isnan(paired_bootstrap(counts([])[:, :4], counts([0])[:, :4]).low)
    lucky = paired_bootstrap(counts([1]), counts([2, 3]))
    assert lucky.low < 0 < lucky.mean < lucky.high


@pytest.mark.parametrize(
    ("retrain", "model", "stages"),
    [
        (False, "none-0", "bridges trees resolver pair_scores tuning trial"),
        (False, "coherence-1", "resolver pair_scores tuning trial"),
        (False, "no-tree-0", "resolver pair_scores tuning trial"),
        (False, "lda-0", "trial"),
        (False, "nli-0", "orders coherence trial"),
        (True, "lda-0", "bridges trees resolver pair_scores tuning trial"),
    ],
)
def test_a_variant_builds_only_what_it_changes(retrain, model, stages, tmp_path):
    group = {"train": "ecbplus", "tests": ["ecbplus"], "seeds": 2, "swapped": ["lda", "nli"]}
    settings = use_grid(tmp_path, {**group, "trained": ["coherence", "none", "no-tree"]})
    grid = Grid({"experiments": {**settings, "retrain": retrain}})
    names = (f"ecbplus-{name}-on-ecbplus-test" for name in (model, "coherence-0"))
    assert own_stages(grid, *names) == set(stages.split())


@pytest.mark.parametrize(
    ("overrides", "reused"),
    [
        ({}, {"detector", "scorer", "joiner", "coherence", "parser", "resolver", "model"}),
        ({"parser": {"epochs": 3}}, {"detector", "scorer", "joiner", "coherence"}),
        ({"seed": 1}, set()),
        ({"experiments": {"retrain": True}}, set()),
    ],
)
def test_packaged_weights_stand_in_only_for_the_same_training(overrides, reused):
    assert set(Grid(overrides).experiments["experiments/ecbplus-coherence-0"].reuse) == reused


def test_trials_without_their_corpus_are_left_out_and_a_bad_name_is_refused(corpora):
    names = {trial.labels.name for trial in Grid({"data_dir": corpora}).runnable}
    assert "gvc-none-0-on-wec-test" in names
    assert not [name for name in names if "meta1" in name or name.startswith("wec")]
    with pytest.raises(CorefweaveError, match="No trial matches 'nome'"):
        _ = Grid({"experiments": {"only": ["*", "nome"]}}).runnable


def test_a_grid_run_in_parts_gives_one_table(project, tiny_overrides, edit_code):
    def run(*patterns):
        grid = Grid(tiny_overrides | {"experiments": {**settings, "only": patterns}})
        for trial in grid.runnable:
            for experiment, part in grid.jobs(trial.experiment, trial.stage):
                update(part, experiment)
        write_experiments(grid)
        return pd.read_csv("results/experiments.csv")

    def run_nothing():
        write_experiments(Grid(tiny_overrides | {"experiments": settings}))
        return pd.read_csv("results/experiments.csv")

    trained, swapped = ["coherence", "no-tree"], ["none", "evden", "adversarial", "oracle"]
    settings = use_grid(project, {"trained": trained, "swapped": swapped})
    with chdir(project):
        run("*-no-tree-*")
        Path("results/experiments/demo-no-tree-0").rename("elsewhere")
        assert "demo-none-0-on-demo-test" in Path("docs/experiment-tables.md").read_text()
        rows = run("*-coherence-*", *(f"*-{variant}-*" for variant in swapped))
        assert "Not run" not in Path("docs/experiment-tables.md").read_text()
        assert "| 0.1 | demo test |" in Path("docs/experiment-tables.md").read_text()
        other = Grid(tiny_overrides | {"experiments": settings, "seed": 1})
        assert not update_record(other, [])

        assert rows.current_code.all()
        edit_code("components/resolver/training.py")
        later = run_nothing()
        assert list(later.conll) == list(rows.conll)
        assert set(later.variant[later.current_code]) == {"lemma"}
        assert "| `coherence` † |" in Path("docs/experiment-tables.md").read_text().replace(
            " (not comparable)", ""
        )
    test = rows.query("split == 'test' and kind == 'event'").set_index(["variant", "system"])
    assert set(rows.variant) == {*trained, *swapped, "lemma"}
    assert set(rows.variant[rows.swapped]) == set(swapped)
    assert set(rows.variant[rows.oracle]) == {"oracle"}
    gap = test.conll["none", "resolver"] - test.conll["coherence", "resolver"]
    assert test.difference["none", "resolver"] == pytest.approx(gap, abs=0.1)

    product = json.loads((project / "results/demo/metrics.json").read_text())
    assert test.conll["coherence", "full"] == product["event"]["conll"]
    assert test.conll["lemma", "lemma"] == product["lemma_baseline"]["event"]["conll"]


def reopened(path, folder):
    (folder / RECORD).parent.mkdir(parents=True)
    shutil.copy(path, folder / RECORD)
    with chdir(folder):
        records = update_record(Grid({}), [])
    assert (folder / RECORD).read_text() == path.read_text()
    return records


def test_every_recorded_trial_is_one_of_the_grids(tmp_path):
    stored = map(json.loads, (ROOT / RECORD).read_text().splitlines())
    records = reopened(ROOT / RECORD, tmp_path)
    assert {record["name"] for record in records} == {record["name"] for record in stored}


def test_a_trial_from_before_code_was_recorded_opens_and_says_so(tmp_path):
    (record,) = reopened(ROOT / "tests/goldens/trial-without-code.jsonl", tmp_path)
    assert (record["code"], record["current_code"]) == (UNRECORDED_CODE, False)


@pytest.mark.system
def test_one_target_runs_the_grid_on_the_presets_stages(project):
    set_keys(project, experiments=use_grid(project, {"trained": ["coherence"]}))
    command = ["corefweave", "run", "experiments", *SNAKEMAKE[2:]]
    assert built(succeed(project, *command)) == {"tuning", "held_out", "held_out_vectors", "trial"}
    assert len(pd.read_csv(project / "results/experiments.csv")) == 10
    assert (project / "results/experiments.png").is_file()
    assert built(succeed(project, *command)) == set()
