"""Nothing that was stored is passed off as the result of other code, weights or encoders."""

import json
import shutil
from contextlib import chdir

import pytest
import torch
from helpers import ROOT

from corefweave import CorefweaveError, Document, load
from corefweave.components.pairs import features
from corefweave.components.pairs.block_linker import BlockLinker
from corefweave.config import EncoderSettings
from corefweave.encoders import hub
from corefweave.encoders.backends import vectors_key
from corefweave.encoders.vectors import Vectors
from corefweave.model import known_answer
from corefweave.model.shipped import BRIDGED
from corefweave.nn.weights import read_tensors, write_tensors
from corefweave.storage import fingerprints
from corefweave.storage.fingerprints import code_digest
from corefweave.text.collection import Collection
from corefweave.workflow.configuring import load_config
from corefweave.workflow.manifest import is_current, stage_code
from corefweave.workflow.runner import run_stage

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture
def encoder(tiny_encoder, tmp_path):
    return shutil.copytree(tiny_encoder(), tmp_path / "encoder")


def swap_two_words(encoder):
    path = encoder / "tokenizer.json"
    content = json.loads(path.read_text())
    vocabulary = content["model"]["vocab"]
    vocabulary["dam"], vocabulary["the"] = vocabulary["the"], vocabulary["dam"]
    path.write_text(json.dumps(content))


@pytest.mark.parametrize(
    "file", ["results/page.assets/main.js", "results/__init__.py", "text/lang/en.py"]
)
def test_a_digest_covers_scripts_and_packages(edit_code, file):
    before = code_digest("results.resolution")
    edit_code(file)
    assert code_digest("results.resolution") != before


def test_both_digests_cover_the_list_of_given_names(edit_code):
    before = code_digest("text.lang.en"), fingerprints.source_digest("text")
    edit_code("text/lang/en_names.assets/given_names.toml")
    assert code_digest("text.lang.en") != before[0]
    assert fingerprints.source_digest("text") != before[1]


def test_a_digest_refuses_a_missing_module(edit_code):
    edit_code("api.py")
    (fingerprints.PACKAGE / "results/chains.py").unlink()
    with pytest.raises(CorefweaveError, match=r"results\.chains is missing"):
        code_digest("results.resolution")


def test_stages_that_share_a_file_do_not_share_its_edits(edit_code):
    config, names = load_config({}), ["scorer", "adapted_scorer", "joiner"]
    before = {name: stage_code(name, config) for name in names}
    edit_code("workflow/stages/pairs.py", "mem_mb=8000", "mem_mb=9000")
    edit_code("workflow/stages/pairs.py", "if 0 < is_gold", "if 0 <= is_gold")
    assert [name for name in names if stage_code(name, config) != before[name]] == [
        "adapted_scorer"
    ]


def test_vectors_are_kept_apart_by_tokenizer_precision_and_code(
    encoder, tmp_path, monkeypatch, edit_code
):
    settings = EncoderSettings(name=str(encoder), layers=[1], passage_words=0)
    collection = Collection([Document(id="d", text="The dam burst.")])
    before = Vectors(collection, settings, tmp_path)[0].tokens
    swap_two_words(encoder)
    assert not torch.equal(Vectors(collection, settings, tmp_path)[0].tokens, before)

    keys = {vectors_key(settings)}
    monkeypatch.setattr("corefweave.encoders.torch_backend.encoder_dtype", lambda: "int4")
    keys.add(vectors_key(settings))
    edit_code("text/words.py")
    assert len({*keys, vectors_key(settings)}) == 3


def test_a_job_without_a_gpu_reads_the_vectors_of_one_with(encoder, tmp_path, monkeypatch):
    settings = EncoderSettings(name=str(encoder), layers=[1], passage_words=0)
    collection = Collection([Document(id="d", text="The dam burst.")])
    earlier = Vectors(collection, settings, tmp_path / "input")[0].tokens
    monkeypatch.setattr("corefweave.encoders.torch_backend.encoder_dtype", lambda: "int4")
    later = Vectors(collection, settings, tmp_path / "scratch", tmp_path / "input")[0].tokens
    assert torch.equal(later, earlier) and not (tmp_path / "scratch").exists()

    other_layer = settings.model_copy(update={"layers": [2]})
    Vectors(collection, other_layer, tmp_path / "scratch", tmp_path / "input")
    assert list((tmp_path / "scratch").glob("*/*.safetensors"))


def test_links_are_kept_apart_by_precision_and_code(tiny_model, stories, monkeypatch, edit_code):
    links, linked = BlockLinker.links, []
    monkeypatch.setattr(BlockLinker, "links", lambda *given: linked.append(1) or links(*given))

    def links_anew():
        model = load(tiny_model)
        linked.clear()
        model.resolve(stories[:1])
        return bool(linked)

    assert [links_anew(), links_anew()] == [True, False]
    monkeypatch.setattr("corefweave.encoders.torch_backend.encoder_dtype", lambda: "int4")
    assert links_anew()
    edit_code("components/linking/linkage.py")
    assert links_anew()


def test_a_pinned_encoder_is_fetched_by_revision_and_checked(encoder, monkeypatch):
    asked = []
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *given, revision: None)
    monkeypatch.setattr(
        "huggingface_hub.snapshot_download",
        lambda name, revision, allow_patterns: asked.append(revision) or encoder,
    )
    with pytest.raises(CorefweaveError, match=f"is not the {MINILM}"):
        hub.model_folder(MINILM)
    assert set(asked) == {hub.PINS[MINILM].revision}


def test_a_hub_encoder_that_changes_outdates_its_stages(encoder, tmp_path, monkeypatch):
    weights = str(encoder / "model.safetensors")
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *given, revision: weights)
    config = load_config({"fast_encoder": {"name": "someone/encoder", "layers": [1]}})
    with chdir(tmp_path):
        for stage in ("corpus", "fast_vectors"):
            run_stage(stage, config)
        assert is_current("fast_vectors/1-of-1", config)
        swap_two_words(encoder)
        assert not is_current("fast_vectors/1-of-1", config)


def test_a_model_refuses_another_encoder_of_the_same_name(
    tiny_model, tiny_encoder, encoder, tmp_path
):
    path = shutil.copytree(tiny_model, tmp_path / "model") / "model.json"
    path.write_text(path.read_text().replace(tiny_encoder(), str(encoder)))
    load(path.parent)
    swap_two_words(encoder)
    with pytest.raises(CorefweaveError, match="has changed since the model"):
        load(path.parent)


def test_weights_are_not_reused_by_code_that_reads_them_otherwise(tmp_path, monkeypatch):
    tables = features._string_tables

    def mixed_up(given):
        *plain, both_ways = tables(given)
        names, values = zip(*plain, strict=True)
        return [*zip(names, reversed(values), strict=True), both_ways]

    monkeypatch.setattr(features, "_string_tables", mixed_up)
    with chdir(tmp_path), pytest.raises(CorefweaveError, match="known answer"):
        run_stage("joiner", load_config({"preset": "ecbplus-plain"}))


@pytest.mark.parametrize(
    ("file", "bias"), [("joiner", "logits.bias"), ("scorer-fast", "second.0.output.bias")]
)
def test_the_known_answer_notices_a_small_shift_and_covers_the_joiner(tmp_path, file, bias):
    path = shutil.copytree(BRIDGED, tmp_path / "model") / f"{file}.safetensors"
    weights = read_tensors(path)
    write_tensors(path, {**weights, bias: weights[bias] - 1.5})
    with pytest.raises(CorefweaveError, match="no longer gives its known answer"):
        load(path.parent)


def test_a_released_answer_that_holds_only_roughly_gets_a_warning(tmp_path, caplog):
    path = shutil.copytree(BRIDGED, tmp_path / "model") / known_answer.FILE
    golden = ROOT / "tests/goldens/models/bridged"
    shutil.copytree(golden, path.parent, dirs_exist_ok=True)
    released = json.loads(path.read_text())["fast"]
    path.write_text(json.dumps({"fast": {name: 0.9 * score for name, score in released.items()}}))
    load(path.parent)
    assert "only roughly" in caplog.text
    path.write_text(json.dumps({"fast": {name: 0.4 * score for name, score in released.items()}}))
    with pytest.raises(CorefweaveError, match="no longer gives its known answer"):
        load(path.parent)
