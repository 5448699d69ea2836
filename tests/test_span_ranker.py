import json
import shutil
from contextlib import chdir

import pytest
import sentencepiece
import spacy
import torch

from corefweave import CorefweaveError, Document, Mention, load, read_documents, score
from corefweave.components.within.span_ranker import upper_layers
from corefweave.components.within.span_ranker.decoding import Thresholds, decode
from corefweave.components.within.span_ranker.ranking import Ranking
from corefweave.corpora.loading import DEMO_FOLDER
from corefweave.encoders.backends import frozen_encoder
from corefweave.encoders.int8_backend import Int8Encoder
from corefweave.encoders.torch_backend import Encoder
from corefweave.encoders.vectors import Vectors
from corefweave.formats.inputs import InputReader
from corefweave.nn.devices import without_bfloat16
from corefweave.nn.hardware import on_device
from corefweave.nn.weights import read_tensors, save_weights
from corefweave.text.collection import Collection
from corefweave.text.lang import language
from corefweave.workflow.configuring import load_config
from corefweave.workflow.metrics import CURVES
from corefweave.workflow.runner import run_stage

TEXTS = read_documents(DEMO_FOLDER / "document_corpus.jsonl")


@pytest.fixture(scope="module")
def ranker(tiny_project):
    return load(tiny_project / "results/demo/document_model")


@pytest.fixture
def tiny_mluke(tiny_encoder, tmp_path):
    """With the files that the hub has for its tokenizer: SentencePiece's, and no tokenizer.json."""
    folder = shutil.copytree(
        tiny_encoder("luke"), tmp_path / "mluke", ignore=shutil.ignore_patterns("tok*", "vocab*")
    )
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(text.text for text in TEXTS),
        model_prefix=folder / "sentencepiece.bpe",
        vocab_size=150,
        minloglevel=2,
    )
    entities = ["[PAD]", "[UNK]", "[MASK]", "[MASK2]"]
    (folder / "entity_vocab.json").write_text(json.dumps({e: n for n, e in enumerate(entities)}))
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "MLukeTokenizer"}')
    return str(folder)


def test_mlukes_tokenizer_reads_words_and_leaves_a_special_token_as_text(tiny_mluke):
    encoder = Encoder(tiny_mluke)
    ids, words = encoder.to_tokens([["Он", "сказал", "[MASK2]"]])
    assert type(encoder.tokenizer).__name__ == "MLukeTokenizer"
    assert encoder.tokenizer.decode(ids[slice(*words[1])]).strip() == "сказал"
    assert encoder.tokenizer.get_added_vocab()["[MASK2]"] not in ids


def test_russian_words_sentences_and_tags():
    rules = language("ru")
    text = "Он жил в г. Твери. Кто-то видел её."
    sentences = Collection([Document(id="d", text=text)], rules).sentences
    assert [sentence.words[0] for sentence in sentences] == ["Он", "Кто-то"]
    assert rules.lemma("плотину") == "плотина"
    assert {"femn", "sing"} <= set(rules.tags("плотину"))


def test_a_part_is_kept_though_alone_and_never_includes_its_whole():
    collection = Collection([Document(id="d", text="A B C W W")])
    spans = [(start, start + 1) for start in range(0, 10, 2)]
    inclusions = [(3, 0, 9.0), (0, 4, 3.0), (3, 1, 0.6), (4, 1, 0.6), (3, 2, 0.6)]
    ranking = Ranking(0, spans, [(3, 4, 0.9), (1, 2, 0.2)], inclusions)
    document = decode(collection, ranking, Thresholds(link=0.5, inclusion=0.5)).document
    assert [mention.start for mention in document.mentions] == [0, 2, 6, 8]
    assert document.includes == {"d/3": ("d/0", "d/1")}


def test_given_mentions_are_kept_and_events_refused(ranker):
    long = Document(id="long", text="да " * 30, mentions=[Mention(start=0, end=89, kind="entity")])
    given = [TEXTS[0], long, Document(id="none", text="Да.", mentions=[])]
    assert given[0].mentions
    for before, after in zip(given, ranker.resolve(given).documents, strict=True):
        assert [(m.start, m.end) for m in after.mentions] == [
            (m.start, m.end) for m in before.mentions
        ]
    with pytest.raises(CorefweaveError, match="entities only"):
        ranker.resolve(
            [Document(id="d", text="Да", mentions=[Mention(start=0, end=2, kind="event")])]
        )


def test_a_long_text_is_read_to_its_end(ranker):
    text = "\n\n".join([TEXTS[0].text] * 120)
    (document,) = ranker.resolve([text, "", "?"], threshold=0.05).documents[:1]
    assert max(mention.end for mention in document.mentions) > len(text) - len(TEXTS[0].text)


def test_the_papers_ranker_runs_on_a_tiny_luke(project, tiny_overrides, tiny_mluke, tmp_path):
    nlp = spacy.blank("xx")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "PER", "pattern": "Ветрова"}])
    nlp.to_disk(tmp_path / "ner")
    overrides = tiny_overrides | {
        "document_encoder": {"name": tiny_mluke, "layers": [3]},
        "document_trees": {"unit": "document"},
        "ranker": {"trained_layers": 2, "ner": str(tmp_path / "ner"), "width": 8, "epochs": 1},
    }
    with chdir(project):
        for stage in ("vectors", "treebank_vectors", "parser", "trees", "model", "evaluation"):
            run_stage(f"document_{stage}", load_config(overrides))
    header = (project / "results/demo/document_model/ranker.safetensors").read_bytes()
    assert [f"encoder.layer.{n}.".encode() in header for n in range(3)] == [False, True, True]


def upper_settings(encoder, backend="torch"):
    changes = {"name": encoder, "layers": [1], "passage_words": 15, "backend": backend}
    ranker = {"upper_layers": 2, "adapter_rank": 2}
    config = load_config({"preset": "rucoco", "document_encoder": changes, "ranker": ranker})
    return config.document_encoder, config.ranker


def test_untrained_upper_layers_give_what_the_whole_encoder_does(tiny_encoder, tmp_path):
    cached, settings = upper_settings(tiny_encoder())
    collection = Collection([Document(id="d", text="Он жил там. Она ушла. Дом пуст.\n\nДа.")])
    with on_device("cpu"), without_bfloat16(), torch.no_grad():
        lower = Vectors(collection, cached, tmp_path)
        whole = Vectors(collection, cached.model_copy(update={"layers": [1, 3]}), tmp_path)
        found = upper_layers.word_vectors(
            lower, range(len(lower)), 1, upper_layers.UpperLayers(cached, settings)
        )
    assert torch.allclose(found, whole.words(range(len(whole))), atol=0.05)


def test_trained_upper_layers_keep_what_they_learnt_in_int8(tiny_encoder, tmp_path):
    cached, settings = upper_settings(tiny_encoder())
    tokens = torch.randn(20, 16, generator=torch.Generator().manual_seed(0))
    with on_device("cpu"), torch.no_grad():
        upper = upper_layers.UpperLayers(cached, settings)
        untrained = upper(tokens)
        for weight in (weight for weight in upper.parameters() if weight.requires_grad):
            weight.normal_(std=0.3)
        save_weights(upper, tmp_path / upper_layers.FILE)
        in_int8 = cached.model_copy(update={"backend": "int8"})
        exported = upper_layers.load_upper_layers(tmp_path, in_int8, settings)
        assert not isinstance(exported, torch.nn.Module)
        error, learnt = ((upper(tokens) - other).norm() for other in (exported(tokens), untrained))
    assert error < learnt / 5


def test_the_ranker_trains_the_layers_above_the_cached_ones(project, tiny_overrides):
    ranker = {"upper_layers": 1, "adapter_rank": 2, "width": 8, "epochs": 1}
    with chdir(project):
        for stage in ("document_model", "document_evaluation"):
            run_stage(stage, load_config(tiny_overrides | {"ranker": ranker}))
    weights = read_tensors(project / "results/demo/document_model" / upper_layers.FILE)
    assert all(".layer.2." in name and weight.any() for name, weight in weights.items())
    assert len(weights) == 12


@pytest.mark.parametrize(("distances", "encoded"), [([], [1]), (["rhetorical"], [1, 2])])
def test_the_parsers_layers_run_only_for_distances(project, tiny_overrides, distances, encoded):
    ranker = {"upper_layers": 1, "lower_layers": 1, "adapter_rank": 2, "distances": distances}
    config = load_config(tiny_overrides | {"ranker": tiny_overrides["ranker"] | ranker})
    with chdir(project):
        run_stage("document_model", config)
    model = load(folder := project / "results/demo/document_model")
    assert [encoder.layers for encoder in model._pipeline.encoders] == [encoded]
    assert all(".layer.1." in name for name in read_tensors(folder / upper_layers.FILE))
    dev = [text for text in TEXTS if text.split == "dev"]
    found = model.resolve([Document(id=text.id, text=text.text) for text in dev]).documents
    in_training = json.loads((folder / "report.json").read_text())["dev"]["rucoco_lea"]["f1"]
    assert score(dev, found)["entity"]["rucoco_lea"]["f1"] == pytest.approx(in_training, abs=0.5)
    assert in_training > 5


def test_the_ablation_has_the_papers_rows(tiny_project):
    report = json.loads((tiny_project / "results/demo/document_ablation/report.json").read_text())
    assert list(report) == ["protocol", "baseline", "D_Lin", "D_Rh", "D_LCA"]


def test_at_full_size_the_ablation_takes_its_own_row_from_the_model(project, tiny_overrides):
    ablation = {"rows": ["baseline", "D_Rh"], "documents": None, "epochs": None}
    with chdir(project):
        run_stage("document_ablation", load_config(tiny_overrides | {"ablation": ablation}))
    rows, model = (
        json.loads((project / f"results/demo/document_{stage}/report.json").read_text())
        for stage in ("ablation", "model")
    )
    assert list(rows) == ["protocol", "baseline", "D_Rh"]
    assert rows["D_Rh"]["rucoco_lea"]["f1"]["runs"] == [model["dev"]["rucoco_lea"]["f1"]]
    curves = json.loads((project / "results/demo/document_ablation" / CURVES).read_text())
    assert {point["network"] for point in curves} == {"baseline-0"}


def test_the_shipped_model_resolves_texts_that_it_never_saw(tmp_path, caplog):
    model = load(lang="ru", scope="document")
    assert "non-commercial" in caplog.text
    resolution = model.resolve([Document(id=text.id, text=text.text) for text in TEXTS])
    report = score(TEXTS, resolution.documents)["entity"]
    assert report["rucoco_lea_no_split"]["f1"] > 60
    assert any(document.includes for document in resolution.documents)

    resolution.save(tmp_path / "out")
    exported = InputReader().read([tmp_path / "out/rucoco"])
    assert score(TEXTS, exported)["entity"]["rucoco_lea"] == pytest.approx(report["rucoco_lea"])


@pytest.mark.parametrize(("family", "in_int8"), [("roberta", True), ("luke", False)])
def test_the_preset_reads_in_int8_where_the_encoder_can_be_exported(tiny_encoder, family, in_int8):
    changes = {"name": tiny_encoder(family), "layers": [2]}
    config = load_config({"preset": "rucoco", "document_encoder": changes})
    with on_device("cpu"):
        assert isinstance(frozen_encoder(config.document_encoder), Int8Encoder) == in_int8
