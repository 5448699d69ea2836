"""The default model as an analyst uses it: adding articles, asking questions, and its cache."""

import json
import os
import pickle
import shutil
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
import spacy
import torch
from made_up import concluded
from typer.testing import CliRunner

from corefweave import CorefweaveError, Document, Mention, load, read_documents
from corefweave.cli import app
from corefweave.documents import as_documents
from corefweave.model.shipped import NEWS
from corefweave.nn.hardware import check_gpu_for_training, choose_device
from corefweave.storage.cache import trim

TEXTS = {
    "a.txt": "Mayor Renée Dalmor opened the Château Vell bridge on Monday. She thanked Bo Tan.",
    "b.txt": "Renée Dalmor said that the bridge in Château Vell was safe. Bo Tan doubted her.",
    "c.txt": "Château Vell re-elected Dalmor, and Norvik Bank congratulated her.",
}


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def chains(result):
    return sorted(
        (
            unicodedata.normalize("NFC", c.label),
            [(m.document, unicodedata.normalize("NFC", m.text)) for m in c.mentions],
        )
        for c in result.chains
    )


@pytest.fixture
def out(model, tmp_path):
    model.resolve(TEXTS).save(tmp_path / "out")
    return tmp_path / "out"


def test_adding_gives_what_resolving_all_does_and_keeps_ids_and_options(model, tmp_path):
    for name, text in TEXTS.items():
        (tmp_path / name).write_text(text)
    out = tmp_path / "out"
    model.resolve(dict([*TEXTS.items()][:2])).save(out, resolved_text=True)
    before = json.loads(run("show", out, "dalmor", "--json"))["chains"][0]
    run("resolve", tmp_path / "c.txt", "-o", out, "--add")
    assert read_documents(out / "documents.jsonl") == model.resolve(TEXTS, previous=out).documents
    after = json.loads(run("show", out, "dalmor", "--json"))["chains"][0]
    assert (after["chain"], before["documents"], after["documents"]) == (before["chain"], 2, 3)
    assert "Renée Dalmor thanked" in read_documents(out / "resolved.jsonl")[0].text
    with pytest.raises(CorefweaveError, match=r"drop 2 of the documents .* --add"):
        run("resolve", tmp_path / "c.txt", "-o", out)


def test_adding_keeps_given_mentions_until_their_text_is_updated(model, tmp_path):
    given = Document(
        id="g", text=TEXTS["a.txt"], mentions=[Mention(start=6, end=11, kind="entity")]
    )
    model.resolve([given]).save(tmp_path)
    added = model.resolve([given, TEXTS["b.txt"]], previous=tmp_path, add=True)
    assert [(d.id, len(d.mentions) == 1) for d in added.documents] == [("g", True), ("1", False)]
    (updated,) = model.resolve({"g": TEXTS["b.txt"]}, previous=tmp_path, add=True).documents
    assert (updated.text, updated.mentions) == (
        TEXTS["b.txt"],
        model.resolve([TEXTS["b.txt"]]).documents[0].mentions,
    )


def test_a_released_result_can_be_added_to_and_questioned(model, tmp_path):
    out = shutil.copytree(Path(__file__).with_name("goldens") / "result", tmp_path / "out")
    assert (
        "dam"
        in json.loads(run("show", out, "dam", "--json"))["chains"][0]["sentences"][0]["sentence"]
    )
    assert "Entities" in run("show", out)
    before = read_documents(out / "documents.jsonl")
    after = model.resolve(TEXTS, previous=out, add=True).documents
    assert [d.id for d in after] == [*(d.id for d in before), *TEXTS]
    assert [len(d.mentions) for d in after[: len(before)]] == [len(d.mentions) for d in before]


def test_show_lists_the_cast_and_finds_words_by_their_start(out):
    listing = json.loads(run("show", out, "--json", "--top", "1"))
    assert [person["label"] for person in listing["people"]] == ["Renée Dalmor"]
    assert [body["label"] for body in listing["bodies"]] == ["Norvik Bank"]
    lines = run("show", out, "RENEE dalmor").splitlines()
    assert lines[2].startswith("Renée Dalmor") and "a.txt: She thanked Bo Tan." in lines[4]
    assert json.loads(run("show", out, "dalm", "--json"))["chains"][0]["label"] == "Renée Dalmor"
    assert json.loads(run("show", out, "almor", "--json"))["chains"] == []


def test_show_lets_no_text_act_on_the_terminal(model, tmp_path):
    model.resolve({"\x1b[2Ja": "Ann Lee \x1b[31m left."}).save(tmp_path)
    printed = CliRunner().invoke(app, ["show", str(tmp_path), "lee"], color=True).stdout
    assert "left" in printed and "\x1b" not in printed


def test_decomposed_accents_change_no_chain(model):
    texts = {name: unicodedata.normalize("NFD", text) for name, text in TEXTS.items()}
    assert texts != TEXTS
    assert chains(model.resolve(texts)) == chains(model.resolve(TEXTS))


def test_each_mention_of_a_copy_is_with_its_twin(stories, tmp_path):
    path = shutil.copytree(NEWS, tmp_path / "model") / "model.json"
    path.write_text(path.read_text().replace('"block_mentions": 5000', '"block_mentions": 100'))
    documents = as_documents([stories[1].text, *[stories[0].text] * 11])
    state = load(path.parent)._pipeline.resolve(documents, None)
    result = concluded(state, [document.id for document in documents])
    assert len(set(state.mention_attributes["block"])) > 2
    assert len({document.mentions for document in result.documents[1:]}) == 1


def test_neither_cores_nor_the_cache_nor_an_interruption_change_a_file(
    model, stories, tmp_path, monkeypatch
):
    def files(cores, cache):
        for module in ("nn.processes", "components.within.head_ranker.onnx_reader"):
            monkeypatch.setattr(f"corefweave.{module}.core_count", lambda: cores)
        monkeypatch.setenv("COREFWEAVE_CACHE", str(tmp_path / cache))
        model.resolve([story.text for story in stories]).save(out := tmp_path / f"{cache}{cores}")
        return {path.name: path.read_bytes() for path in out.iterdir()}

    monkeypatch.setattr("corefweave.nn.processes.MENTIONS_PER_WORKER", 1)
    expected = files(1, "a")
    monkeypatch.setattr("corefweave.storage.spill.MOST_HELD", 0)
    assert files(3, "b") == expected
    assert files(2, "a") == expected
    entries = sorted(path for path in (tmp_path / "b").rglob("*") if path.is_file())
    for lost, cut in zip(entries[::3], entries[1::3], strict=False):
        lost.unlink()
        cut.write_bytes(cut.read_bytes()[:-9])
    assert files(2, "b") == expected


def test_an_added_article_has_only_its_own_story_linked_again(model, stories, monkeypatch):
    from corefweave.components.story.linker import BlockLinker

    texts, link, linked = [story.text for story in stories], BlockLinker.open, []
    model.resolve(texts[1:])
    monkeypatch.setattr(BlockLinker, "open", lambda *given: linked.append(1) or link(*given))
    assert len(model.resolve(texts).stories) > 3
    assert len(linked) == 1


def test_the_default_needs_no_torch_and_no_download(tmp_path):
    (tmp_path / "a.txt").write_text(TEXTS["a.txt"])
    command = [sys.executable, "-X", "importtime", "-m", "corefweave", "resolve", "a.txt"]
    command += ["-o", "out", "--device", "cpu"]
    log = subprocess.run(command, check=True, cwd=tmp_path, capture_output=True, text=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "onnxruntime" in imported
    assert not imported & {"torch", "transformers", "snakemake", "spacy", "huggingface_hub"}
    assert "Dalmor" in (tmp_path / "out/chains.csv").read_text()


def test_a_model_without_an_export_runs_in_torch_and_agrees(model, tmp_path):
    folder = shutil.copytree(NEWS, tmp_path / "model", ignore=shutil.ignore_patterns("*.onnx"))
    description = json.loads((folder / "model.json").read_text())
    del description["int8"]
    (folder / "model.json").write_text(json.dumps(description))
    people = [
        [c.mentions for c in m.resolve(TEXTS).chains if c.type == "person"]
        for m in (model, load(folder))
    ]
    assert people[0] == people[1] != []


def test_an_export_of_other_weights_is_refused(tmp_path):
    folder = shutil.copytree(NEWS, tmp_path / "model")
    shutil.copy(folder / "ranker-accurate.safetensors", folder / "ranker-fast.safetensors")
    with pytest.raises(CorefweaveError, match="exported from other weights"):
        load(folder, device="cpu")


def test_a_gpu_that_is_absent_or_too_old_is_named(monkeypatch, caplog):
    def too_old(*sizes, device):
        raise RuntimeError("CUDA error: no kernel image is available\nmore")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(CorefweaveError, match=r"no GPU here\. Use --device cpu"):
        load(device="cuda")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", too_old)
    monkeypatch.setattr(shutil, "which", lambda program: program)
    with pytest.raises(CorefweaveError, match=r"no kernel image is available\). Use --device cpu"):
        load(device="cuda")
    with pytest.raises(CorefweaveError, match=r"available\). Use --resources gpu=0"):
        check_gpu_for_training()
    assert choose_device("auto") == "cpu"
    assert "no kernel image is available), so the CPU does the work" in caplog.text
    assert load(device="cpu").resolve(["Ann Lee left."]).chains


def test_the_default_stays_with_its_export_where_there_is_a_gpu(monkeypatch):
    monkeypatch.setattr("corefweave.nn.hardware._has_gpu", lambda: True)
    monkeypatch.setattr("corefweave.nn.hardware._gpu_problem", lambda: None)
    assert choose_device("auto") == "cuda"
    assert load()._pipeline.device == "cpu"


def test_the_cache_evicts_what_was_used_longest_ago(model, tmp_path):
    cache = tmp_path / "cache"

    def files():
        return {path for path in cache.rglob("*") if path.is_file()}

    model.resolve([TEXTS["a.txt"]])
    kept = files()
    model.resolve([TEXTS["b.txt"]])
    for path in files():
        os.utime(path, (1, 1 if path in kept else 2))
    model.resolve([TEXTS["a.txt"]])
    trim(cache, sum(path.stat().st_size for path in kept))
    assert files() == kept


def test_the_cache_keeps_to_its_limit_and_is_shown_and_cleared(tmp_path, monkeypatch):
    monkeypatch.setenv("COREFWEAVE_CACHE_GB", "0.00002")
    load().resolve(TEXTS)
    cache = tmp_path / "cache"
    assert 0 < sum(path.stat().st_size for path in cache.rglob("*") if path.is_file()) <= 20_000
    (cache / "mine.txt").touch()
    assert str(cache) in run("cache")
    run("cache", "clear")
    assert [path.name for path in cache.rglob("*") if path.is_file()] == ["mine.txt"]
    monkeypatch.setenv("COREFWEAVE_CACHE_GB", "lots")
    with pytest.raises(CorefweaveError, match="not 'lots'"):
        load().resolve(TEXTS)


@pytest.mark.parametrize("name", [None, "plain"])
def test_the_spacy_component_forks_pickles_and_saves(tmp_path, name):
    def groups(docs):
        return [doc.to_json()["spans"] for doc in docs]

    nlp = spacy.blank("en")
    nlp.add_pipe("corefweave", config={"model": name})
    expected = groups(nlp.pipe(TEXTS.values()))
    assert all(
        key.endswith(span["kb_id"][2:]) and span["kb_id"]
        for key, spans in expected[0].items()
        for span in spans
    )
    assert all(expected)
    nlp.to_disk(tmp_path / "nlp")
    assert groups(nlp.pipe(TEXTS.values(), n_process=2, batch_size=1)) == expected
    for again in (pickle.loads(pickle.dumps(nlp)), spacy.load(tmp_path / "nlp")):
        assert groups(again.pipe(TEXTS.values())) == expected


def test_one_wrong_pronoun_does_not_split_a_person(model):
    texts = ["Megan Holt won. She thanked the voters.", "Megan Holt said that he was tired."]
    chains = model.resolve(texts).chains
    assert [chain.documents for chain in chains if chain.label == "Megan Holt"] == [("0", "1")]
