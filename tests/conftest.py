import os
import shutil
import string
from contextlib import chdir
from pathlib import Path

import pytest
import torch
import transformers
import yaml
from hypothesis import settings

from corefweave import load, read_documents
from corefweave.corpora.loading import DEMO_FOLDER
from corefweave.storage import fingerprints
from corefweave.workflow.configuring import load_config
from corefweave.workflow.graph import training_stages
from corefweave.workflow.runner import run_stage

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("COREFWEAVE_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def full_precision(monkeypatch):
    for module in ("nn.devices", "encoders.torch_backend"):
        monkeypatch.setattr(f"corefweave.{module}.encoder_dtype", lambda: "float32")


@pytest.fixture(scope="session")
def corpora():
    if not os.environ.get("COREFWEAVE_DATA"):
        pytest.skip("COREFWEAVE_DATA does not name the corpora")
    return Path(os.environ["COREFWEAVE_DATA"])


@pytest.fixture(scope="session")
def stories():
    return read_documents(DEMO_FOLDER / "corpus.jsonl")


@pytest.fixture(scope="session")
def model():
    return load()


@pytest.fixture(scope="session")
def accurate(tmp_path_factory):
    """Exported once, and not into the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COREFWEAVE_CACHE", str(tmp_path_factory.mktemp("export")))
        return load(effort="accurate")


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory, stories):
    """Saves a three-layer model of the given family, with random weights, and gives its folder."""
    letters = string.ascii_lowercase + string.digits + "абвгдежзиклмнопрстуфхцчшщыьэюя"
    words = sorted({w for story in stories for w in story.text.lower().split() if w.isalpha()})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *string.punctuation]
    pieces = list(dict.fromkeys([*pieces, *(f"##{letter}" for letter in letters), *words]))
    root = tmp_path_factory.mktemp("encoders")

    def save(family="bert"):
        folder = root / family
        if not folder.exists():
            torch.manual_seed(0)
            config = transformers.AutoConfig.for_model(
                family,
                vocab_size=len(pieces),
                hidden_size=16,
                intermediate_size=32,
                num_hidden_layers=3,
                num_attention_heads=2,
                max_position_embeddings=66,
                pad_token_id=0,
                initializer_range=0.2,
                attention_window=8,
                entity_vocab_size=4,
            )
            transformers.AutoModel.from_config(config).save_pretrained(folder)
            vocabulary = {piece: number for number, piece in enumerate(pieces)}
            transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
        return str(folder)

    return save


@pytest.fixture(scope="session")
def tiny_overrides(tiny_encoder):
    """Settings under which the whole pipeline takes seconds and needs no hub."""
    return {
        "corpus": {"name": "demo"},
        "treebank": {"names": ["demo"], "genres": None},
        "fast_encoder": {"name": tiny_encoder(), "layers": [1, 3]},
        "discourse_encoder": {"name": tiny_encoder(), "layers": [1]},
        "nsp": {"encoder": tiny_encoder(), "examples": 8, "epochs": 1},
        "orders": {"within_document": 40, "cross_document": 10, "borrowed": 10},
        "coherence": {"width": 8, "epochs": 1},
        "parser": {"width": 8, "segmenter_epochs": 1, "epochs": 1},
        "scorer": {"width": 16, "folds": 2, "epochs": 8, "batch_size": 128, "learning_rate": 0.01},
        "resolver": {"width": 8, "epochs": 1},
        "detector": {"width": 16, "epochs": 15, "learning_rate": 0.02},
        "document_encoder": {"name": tiny_encoder(), "layers": [1, 2]},
        "ranker": {"width": 16, "epochs": 8, "learning_rate": 0.01},
        "document_parser": {"width": 8, "segmenter_epochs": 1, "epochs": 1},
        "fast_ranker": {"encoder": tiny_encoder(), "width": 16, "epochs": 1},
        "accurate_ranker": {"encoder": tiny_encoder(), "width": 16, "epochs": 1},
        "story_linker": {"epochs": 2},
        "clustering": {"methods": ["average_link"], "resolver_weights": [0.25]},
    }


@pytest.fixture(scope="session")
def build_project(tmp_path_factory):
    """Runs every stage in a new folder, under a config.yaml with the given overrides."""

    def build(overrides):
        folder = tmp_path_factory.mktemp("project")
        checked_in = yaml.safe_load((Path(__file__).parents[1] / "config.yaml").read_text())
        (folder / "config.yaml").write_text(yaml.safe_dump(checked_in | overrides))
        with chdir(folder):
            config = load_config(overrides)
            for stage in [*training_stages(config), "metrics"]:
                run_stage(stage, config)
        return folder

    return build


@pytest.fixture(scope="session")
def tiny_project(build_project, tiny_overrides):
    return build_project(tiny_overrides)


@pytest.fixture(scope="session")
def tiny_model(tiny_project):
    return tiny_project / "results/demo/model"


@pytest.fixture(scope="session")
def tiny(tiny_model):
    return load(tiny_model)


@pytest.fixture
def project(tiny_project, tmp_path):
    """A copy of the finished pipeline."""
    return shutil.copytree(tiny_project, tmp_path / "project")


@pytest.fixture
def edit_code(tmp_path, monkeypatch):
    """Edits a file in a copy of the package, which code digests then read."""

    def edit(file, old="", new="EDITED = True\n"):
        copy = tmp_path / f"{fingerprints.PACKAGE.name}-edited"
        shutil.copytree(
            fingerprints.PACKAGE, copy, ignore=shutil.ignore_patterns("models", "*.pyc")
        )
        text = (copy / file).read_text()
        assert old in text
        (copy / file).write_text(text.replace(old, new) if old else text + new)
        monkeypatch.setattr(fingerprints, "PACKAGE", copy)

    return edit


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright  # only the page's tests need it

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, saved):
    """That of the module's `saved` result. Any error in its script fails the test."""
    page, errors = browser.new_page(), []
    page.set_default_timeout(5000)
    page.on("pageerror", lambda error: errors.append(error))
    page.goto((saved / "index.html").as_uri())
    yield page
    page.close()
    assert errors == []
