"""What commit 2017247 offered keeps working, and what it stored still opens.

Everything in goldens/ but result-4d87ecd/ was written by that commit,
from the demo's text and in float32.
"""

import inspect
import json
import shutil
from operator import attrgetter
from pathlib import Path

import pandas as pd
import pytest
import typer.main

import corefweave
from corefweave import Document, load, read_documents
from corefweave.cli import app
from corefweave.corpora.loading import DEMO_FOLDER
from corefweave.model.shipped import FOLDER
from corefweave.results.store.rows import rows_of
from corefweave.storage.tables import BLOCKS, SUBTOPICS, read_table
from corefweave.workflow.configuring import load_config, merge, read_yaml
from corefweave.workflow.graph import STAGES

GOLDENS = Path(__file__).with_name("goldens")
INTERFACE = json.loads((GOLDENS / "interface.json").read_text())


@pytest.fixture
def released(tmp_path, full_precision):
    """Gives a model's folder as that commit had it. Weights that the package still has are not
    kept twice."""

    def assemble(name):
        folder = shutil.copytree(GOLDENS / "models" / name, tmp_path / name)
        for path in (FOLDER / {"en": "plain"}.get(name, name)).glob("*.safetensors"):
            if not (folder / path.name).exists():
                (folder / path.name).symlink_to(path)
        return folder

    return assemble


def half_raw(documents):
    return [d if n % 2 else Document(id=d.id, text=d.text) for n, d in enumerate(documents)]


def assert_golden(name, resolution):
    golden = json.loads((GOLDENS / f"chains/{name}.json").read_text())
    store = resolution._store
    places = rows_of(store.mentions, "document", "start", "end")
    names = [f"{store.inputs[row].id} {start}-{end}" for row, start, end in places]
    links = {
        f"{names[link.first]} {names[link.second]} {link.source}": link.score
        for link in store.links.to_pandas().itertuples()
    }
    assert {
        chain.id: [f"{m.document} {m.start}-{m.end}" for m in chain.mentions]
        for chain in resolution.chains
    } == golden["chains"]
    assert links == pytest.approx(golden["links"], abs=0.01)
    includes = (pair for d in resolution.documents for pair in (d.includes or {}).items())
    assert {whole: list(parts) for whole, parts in includes} == golden["includes"]


@pytest.mark.parametrize("name", ["en", "bridged"])
@pytest.mark.parametrize(("effort", "count"), [("fast", 22), ("accurate", 6)])
def test_the_english_models_give_the_same_links(released, stories, name, effort, count, caplog):
    model = load(released(name), effort=effort)
    assert_golden(f"{name}-{effort}", model.resolve(half_raw(stories[:count])))
    assert "known answer" not in caplog.text


def test_the_joiner_gives_the_same_links(released, stories):
    path = released("en") / "model.json"
    small = {"settings": {"subtopics": {"block_mentions": 20}}}
    path.write_text(json.dumps(merge(json.loads(path.read_text()), small)))
    assert_golden("en-small-blocks", load(path.parent).resolve(half_raw(stories[:6])))


def test_the_russian_model_gives_the_same_links(released):
    texts = read_documents(DEMO_FOLDER / "document_corpus.jsonl")
    assert_golden("ru-fast", load(released("ru")).resolve(half_raw(texts)))


def test_a_result_has_the_same_files_and_columns_and_lends_its_ids(released, tmp_path):
    golden, saved = GOLDENS / "result", tmp_path / "out"
    documents = read_documents(golden / "documents.jsonl")
    raw = [document.model_copy(update={"mentions": None}) for document in documents]
    model = load(released("en"))
    model.resolve(raw).save(saved)
    assert {path.name for path in golden.iterdir()} <= {path.name for path in saved.iterdir()}
    assert read_documents(saved / "documents.jsonl") == documents
    for name in ("events.conll", "entities.conll"):
        assert (saved / name).read_text() == (golden / name).read_text()
    for name, read in (("chains.csv", pd.read_csv), ("mentions.parquet", read_table)):
        before, after = read(golden / name), read(saved / name)
        pd.testing.assert_frame_equal(after.iloc[:, : before.shape[1]], before, atol=0.011)

    ids = set(read_table(golden / "mentions.parquet").chain)
    redated = [raw[0].model_copy(update={"date": "2025-01-01"}), raw[1]]
    assert {chain.id for chain in model.resolve(redated).chains} != ids
    assert {chain.id for chain in model.resolve(redated, previous=golden).chains} == ids


def test_the_workflows_tables_open_with_the_same_columns():
    for name, columns in (("blocks", BLOCKS), ("subtopics", SUBTOPICS)):
        assert list(read_table(GOLDENS / f"tables/{name}.parquet")) == list(columns)


def test_every_config_key_and_preset_is_still_read():
    every_key = json.loads((GOLDENS / "config.json").read_text()) | {"data_dir": "corpora"}
    dumped = load_config(every_key).model_dump(mode="json")
    assert merge(dumped, every_key) == dumped
    assert load_config(read_yaml(GOLDENS / "config.yaml")).preset == "demo"
    for preset in INTERFACE["presets"]:
        assert load_config({"preset": preset}).preset == preset


@pytest.mark.parametrize(
    ("changes", "layers"),
    [
        ({"language": "de"}, (0, 4, 16)),
        ({"ranker": {"trained_layers": 3}}, (3, 0, 0)),
        ({"document_encoder": {"layers": [12]}}, (0, 0, 0)),
        ({"document_encoder": {"name": "studio-ousia/mluke-base"}}, (0, 0, 0)),
        ({"document_encoder": {"layers": [6]}, "ranker": {"upper_layers": 2}}, (0, 2, 0)),
    ],
)
def test_own_layers_take_the_place_of_the_russian_presets(changes, layers):
    ranker = load_config({"preset": "rucoco"} | changes).ranker
    assert (ranker.trained_layers, ranker.upper_layers, ranker.adapter_rank) == layers


def test_every_name_argument_option_and_stage_is_still_there():
    assert all(getattr(corefweave, name) for name in INTERFACE["names"])
    for name, released in INTERFACE["functions"].items():
        parameters = [
            f"{p.name}:{p.kind.name}={'' if p.default is p.empty else repr(p.default)}"
            for p in inspect.signature(attrgetter(name)(corefweave)).parameters.values()
        ]
        assert [parameter for parameter in parameters if parameter in released] == released
    commands = typer.main.get_command(app).commands
    for name, options in INTERFACE["commands"].items():
        assert set(options) <= {option for p in commands[name].params for option in p.opts}
    assert set(INTERFACE["stages"]) <= set(STAGES)
