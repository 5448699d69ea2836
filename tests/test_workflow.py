import json
import re
import shutil
import sys
from contextlib import chdir
from pathlib import Path

import pytest
import yaml
from helpers import ROOT, start, succeed

from corefweave import CorefweaveError, Document, load, read_documents, score, write_documents
from corefweave.components.linking.scorer import Round
from corefweave.components.subtopics.grouping import group_documents
from corefweave.config import Config
from corefweave.model.shipped import BRIDGED
from corefweave.storage.tables import SUBTOPICS, read_table, write_table
from corefweave.text.collection import Collection
from corefweave.workflow import manifest
from corefweave.workflow.configuring import load_config, merge
from corefweave.workflow.dvc_file import dvc_text
from corefweave.workflow.graph import (
    STAGES,
    parts,
    stages_for,
    training_stages,
)
from corefweave.workflow.preflight import check_ready
from corefweave.workflow.runner import run_stage

TRAINING = stages_for("collection", "document")


def assert_same_chains(one, other):
    report = score(read_documents(one), read_documents(other))
    for kind in ("event", "entity"):
        assert report[kind]["muc"]["f1"] >= 99.5  # which two sides without any link would fail
        assert report[kind]["conll"] >= 99.5


def test_dvc_yaml_is_what_the_declarations_give():
    assert (ROOT / "dvc.yaml").read_text() == dvc_text(), "python -m corefweave.workflow.dvc_file"


def test_every_stage_has_a_rule_with_its_resources(tmp_path):
    listing = succeed(tmp_path, "corefweave", "run", "--list-rules")
    assert not [
        name
        for name in stages_for("collection", "document", "news", "resolve")
        if not re.search(rf"^{name}\b", listing, re.MULTILINE)
    ]
    plan = succeed(tmp_path, "corefweave", "run", "scorer", "-n", "--cores", "8", "--quiet", "host")
    resources = dict(re.findall(r"rule (\w+):.*?resources: (.*?)\n", plan, re.DOTALL))
    assert "mem_mb=8000" in resources["scorer"] and "gpu=1" in resources["scorer"]
    assert "runtime=10" in resources["corpus"] and "gpu=0" in resources["corpus"]


def test_two_targets_can_be_asked_for_at_once(tmp_path):
    plan = succeed(tmp_path, "corefweave", "run", "subtopics", "parser", "-n")
    jobs = set(re.findall(r"^(\w+) +1$", plan, re.MULTILINE))
    assert jobs == {"corpus", "subtopics", "treebank", "treebank_vectors", "parser"}


def test_a_current_stage_imports_nothing_heavy(tiny_project):
    code = (
        "import atexit, sys; from corefweave.cli import main; "
        "atexit.register(lambda: print(*sys.modules)); main()"
    )
    output = succeed(tiny_project, sys.executable, "-c", code, "stage", "model")
    assert "model is up to date" in output
    assert not {"torch", "numpy", "pandas", "spacy", "transformers"} & set(output.split())


def test_config_yaml_and_the_stages_cover_every_section():
    assert set(yaml.safe_load((ROOT / "config.yaml").read_text())) == set(Config.model_fields)
    used = {key for stage in STAGES.values() for key in stage.sections}
    unread = {"preset", "scopes", "data_dir", "reuse", "experiments", "partitions"}
    assert used - {"held_out"} == set(Config.model_fields) - unread


@pytest.mark.parametrize(
    ("override", "stale"),
    [
        ({"bridges": {"event": 1}}, {"bridges", "model"}),
        ({"scorer": {"epochs": 2}}, {"scorer", "adapted_scorer", "model"}),
        ({"data_dir": "elsewhere"}, set()),
    ],
)
def test_a_key_outdates_only_the_stages_that_read_it(tiny_project, tiny_overrides, override, stale):
    config = load_config(tiny_overrides | override)
    with chdir(tiny_project):
        jobs = [
            part for name in stages_for("collection", config=config) for part in parts(name, config)
        ]
        assert {part for part in jobs if not manifest.is_current(part, config)} == stale


def test_a_changed_file_is_built_again_alike(project, tiny_overrides):
    config, table = load_config(tiny_overrides), project / "results/demo/scorer/pairs-fast.parquet"
    before = table.read_bytes()
    table.write_bytes(b"changed")
    with chdir(project):
        run_stage("scorer", config)
        assert manifest.is_current("candidates", config)
    assert table.read_bytes() == before


def test_a_stages_code_is_what_it_imports_without_comments(edit_code):
    def digests():
        return {n: manifest.stage_code(n, load_config({})) for n in stages_for("collection")}

    before = digests()
    edit_code("discourse/parser.py", new="# a remark\n")
    assert digests() == before
    edit_code("discourse/parser.py")
    edited = {name for name, code in digests().items() if code != before[name]}
    assert edited == {"parser", "trees", "model", "evaluation"}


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
    process = start(tmp_path, "corefweave", "run", "--cores", "1", "--config", *arguments)
    output, _ = process.communicate()
    assert process.returncode != 0
    assert output.count(message) == 1
    assert "Traceback" not in output
    assert not (tmp_path / "results").exists()


def test_encoders_that_cannot_do_their_job_are_refused_at_once(tiny_overrides, tiny_encoder):
    too_high = {"discourse_encoder": {"name": tiny_encoder(), "layers": [3]}}
    check_ready(load_config(tiny_overrides | too_high), TRAINING)
    for override, message in (
        ({"nsp": {"encoder": tiny_encoder("roberta")}}, "must be a BERT model"),
        (too_high | {"resolver": {"marked": False}}, "can go up to 2"),
    ):
        with pytest.raises(CorefweaveError, match=message):
            check_ready(load_config(tiny_overrides | override), TRAINING)


def test_shards_change_no_chain(tiny_project, project, tiny_overrides):
    config = load_config(tiny_overrides | {"shards": 3})
    with chdir(project):
        for stage in training_stages(config):
            run_stage(stage, config)
    assert len(list(project.glob("results/demo/trees/*/trees.parquet"))) == 3
    path = "results/demo/evaluation/accurate.jsonl"
    assert_same_chains(tiny_project / path, project / path)


@pytest.mark.parametrize("shards", [1, 3, 40])
def test_the_resolve_target_gives_the_products_chains(tiny, tiny_model, stories, tmp_path, shards):
    raw = [story.model_copy(update={"mentions": None}) for story in stories]
    write_documents(tmp_path / "raw.jsonl", raw)
    write_documents(tmp_path / "expected.jsonl", tiny.resolve(raw).documents)
    settings = {"inputs": ["raw.jsonl"], "model": str(tiny_model)}
    with chdir(tmp_path):
        for stage in stages_for("resolve"):
            run_stage(stage, load_config({"shards": shards, "resolve": settings}))
        assert_same_chains("expected.jsonl", "results/demo/resolve/documents.jsonl")


def test_own_data_is_checked_and_read(tmp_path, stories):
    config = load_config({"preset": "own"})
    with chdir(tmp_path):
        write_documents("labelled.jsonl", [d for d in stories if d.split != "dev"])
        with pytest.raises(CorefweaveError, match="whose 'split' is dev"):
            run_stage("corpus", config)
        write_documents("labelled.jsonl", stories)
        run_stage("corpus", config)
        assert read_documents("results/own/corpus/documents.jsonl") == stories
        write_documents("labelled.jsonl", stories[1:])
        assert not manifest.is_current("corpus", config)


def test_a_table_of_an_unknown_version_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("corefweave.storage.tables.FORMAT_VERSION", 7)
    write_table(tmp_path / "new.parquet", [("a", 1)], SUBTOPICS)
    with pytest.raises(CorefweaveError, match=r"new\.parquet has format version 7"):
        read_table(tmp_path / "new.parquet")


def test_the_paper_preset_runs_on_tiny_encoders(build_project, tiny_overrides, tiny_encoder):
    overrides = tiny_overrides | {"preset": "paper", "clustering": {}}
    overrides["resolver"] = {"whole_encoder": tiny_encoder("longformer"), "width": 8, "epochs": 1}
    overrides["subtopics"] = {"method": "gold"}
    results = build_project(overrides) / "results/paper"
    metrics = json.loads((results / "metrics.json").read_text())
    assert metrics["protocol"]["candidates"] == "lemma heuristic"
    assert metrics["protocol"]["subtopics"] == "gold"
    assert metrics["stages"]["model"]["accurate"]["event"]["method"] == "best_first"
    assert {path.stem for path in results.glob("model/resolver*")} == {
        "resolver-event",
        "resolver-entity",
    }


def test_a_model_without_bridges_or_trees_needs_neither_and_still_links(project, tiny_overrides):
    plain = {
        "bridges": {"choice": "none"},
        "resolver": {**tiny_overrides["resolver"], "marked": False, "tree": False},
    }
    config = load_config(tiny_overrides | plain | {"scopes": ["collection"]})
    assert not {"nsp", "orders", "coherence", "matrices", "parser", "trees"} & {
        *training_stages(config)
    }
    with chdir(project):
        for stage in training_stages(config):
            run_stage(stage, config)
        gold = read_documents("results/demo/evaluation/gold.jsonl")
        linked = load("results/demo/model", effort="accurate").resolve(gold).documents
    assert score(gold, linked)["event"]["muc"]["f1"] > 0


def test_the_adapted_scorer_meets_detected_mentions_and_is_the_models(
    build_project, tiny_overrides, stories, tmp_path
):
    def annotate_the_opening(document):
        end = document.text.index(". ", len(document.text) // 2)
        mentions = tuple(mention for mention in document.mentions if mention.end <= end)
        return document.model_copy(update={"mentions": mentions, "annotated": ((0, end),)})

    write_documents(tmp_path / "labelled.jsonl", map(annotate_the_opening, stories))
    overrides = {
        "corpus": {"name": "own", "path": str(tmp_path / "labelled.jsonl")},
        "bridges": {"choice": "none"},
        "scopes": ["collection"],
    }
    results = build_project(tiny_overrides | overrides) / "results/demo"
    blocks = json.loads((results / "adapted_scorer/report.json").read_text())["blocks"]
    assert blocks["among_detected"] == blocks["gold_alone"] > 0
    plain, adapted, exported = (
        (results / stage / "scorer-fast.safetensors").read_bytes()
        for stage in ("scorer", "adapted_scorer", "model")
    )
    assert plain != adapted == exported
    pairs = read_table(results / "adapted_scorer/pairs-fast.parquet")
    assert not pairs.duplicated(["first", "second"]).any()


def test_a_reused_stage_is_the_packaged_one_and_needs_its_settings(tmp_path):
    config = load_config({"preset": "gvc"})
    assert not {"treebank", "nsp", "orders"} & {*training_stages(config)}
    with chdir(tmp_path):
        run_stage("parser", config)
        for name in ("parser.safetensors", "segmenter.safetensors"):
            copy = Path("results/gvc/parser", name)
            assert copy.read_bytes() == (BRIDGED / name).read_bytes()
        for section, values in (("parser", {"width": 8}), ("treebank", {"genres": None})):
            with pytest.raises(CorefweaveError, match=f"other settings for {section}"):
                check_ready(load_config({"preset": "gvc", section: values}), ["parser"])


def test_the_packaged_model_can_be_scored_without_any_training(tmp_path):
    config = load_config({"preset": "metam", "corpus": {"name": "demo"}})
    assert training_stages(config) == ["corpus", "subtopics", "model", "evaluation"]
    with chdir(tmp_path):
        for stage in [*training_stages(config), "metrics"]:
            run_stage(stage, config)
    metrics = json.loads((tmp_path / "results/metam/metrics.json").read_text())
    assert metrics["protocol"]["reused from the packaged model"] == ["model"]
    assert metrics["event"]["conll"] > metrics["lemma_baseline"]["event"]["conll"]


@pytest.mark.parametrize("method", ["gold", "kmeans"])
def test_subtopics_that_need_labels_are_refused_without_them(method):
    settings = load_config({"subtopics": {"method": method}}).subtopics
    with pytest.raises(CorefweaveError, match="needs the key 'subtopic'"):
        group_documents(Collection([Document(id="d", text="Rain fell.")]), settings, 0)


def test_thresholds_are_chosen_on_scores_from_outside_their_fold(
    project, tiny_overrides, monkeypatch
):
    logits, folds = Round.logits, []
    monkeypatch.setattr(Round, "logits", lambda *given: folds.append(given[2:]) or logits(*given))
    shutil.rmtree(project / "results/demo/model")
    with chdir(project):
        run_stage("model", load_config(tiny_overrides))
    assert {(0,), (1,), (None,)} <= set(folds)  # train's two folds, and dev


def test_the_encoders_can_be_swapped_as_the_docs_say(
    build_project, tiny_overrides, tiny_encoder, stories
):
    docs = (ROOT / "docs/workflow.md").read_text().partition("### Another encoder")[2]
    swap = yaml.safe_load(
        docs.split("```")[1].removeprefix("yaml").replace("my-encoder", tiny_encoder("xlm-roberta"))
    )
    for section in ("fast_encoder", "discourse_encoder"):
        swap[section]["layers"] = [1]
    folder = build_project(
        merge(tiny_overrides, swap)
        | {"bridges": {"choice": "none"}, "scopes": ["collection", "news"]}
    )
    for name in ("model", "news_model"):
        model = load(folder / "results/demo" / name)
        assert tiny_encoder("xlm-roberta") in model._pipeline.description.encoders
        assert model.resolve(stories[:3]).chains


def test_another_encoder_for_the_fast_ranker_keeps_all_its_layers():
    def layers(**ranker):
        return load_config({"preset": "news", "fast_ranker": ranker}).fast_ranker.layers

    assert (layers(), layers(encoder="mine"), layers(encoder="mine", layers=3)) == (7, None, 3)
