import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corefweave import Document, Mention, load, score
from corefweave.components.within.head_ranker.labels import UNKNOWN
from corefweave.components.within.head_ranker.training.annotations import make_examples
from corefweave.components.within.head_ranker.training.examples import CHAIN
from corefweave.components.within.head_ranker.windows import cut_windows
from corefweave.corpora.loading import load as load_corpus
from corefweave.documents import KINDS
from corefweave.encoders.torch_backend import Encoder
from corefweave.scoring.aligned import score_aligned, score_gap
from corefweave.scoring.detection import score_name_types, score_spans
from corefweave.text.collection import Collection
from corefweave.text.lang import ENGLISH
from corefweave.text.quotations import quotation_numbers


def document(text, *mentions, **keys):
    spans = [
        Mention(
            start=text.index(words), end=text.index(words) + len(words), kind="entity", chain=chain
        )
        for words, chain in mentions
    ]
    return Document(id="d", text=text, mentions=spans, **keys)


@pytest.mark.parametrize("sizes", [[3], [10] * 30, [140, 2], [1, 61, 62, 63]])
def test_windows_hold_each_word_once(tiny_encoder, sizes):
    encoder = Encoder(tiny_encoder())
    sentences = [[("the", "dam", "a")[n % 3] for n in range(size)] for size in sizes]
    windows = list(cut_windows(encoder.to_tokens, sentences))
    ids = [int(window.ids[first]) for window in windows for first, _ in window.words]
    assert encoder.tokenizer.convert_ids_to_tokens(ids) == [w for words in sentences for w in words]
    assert max(len(window.ids) for window in windows) <= encoder.max_tokens


def test_a_quotation_that_opens_again_at_a_paragraph_is_one():
    sentences = [['"', "Go", "."], ['"', "Now", ".", '"'], ["He", "said", '"', "no", '"', "."]]
    assert quotation_numbers(sentences).tolist() == [1, 1, 1, 1, 1, 1, 0, 0, 0, 2, 2, 0, 0]


@pytest.mark.parametrize(("annotated", "of_its"), [(None, [0, 1]), ((), [UNKNOWN, UNKNOWN])])
def test_what_a_corpus_leaves_open_is_masked(annotated, of_its):
    labelled = document(
        "The bank of Oslo shut its doors",
        ("The bank of Oslo", "a"),
        ("its doors", "b"),
        annotated=annotated,
    )
    (example,) = make_examples(Collection([labelled]), [])
    assert np.flatnonzero(example.labels[:, CHAIN] != UNKNOWN).tolist() == [1, 6]
    assert example.labels[5:, KINDS.index("entity")].tolist() == of_its
    assert (example.labels[:, KINDS.index("event")] == UNKNOWN).all()


def test_a_gold_mention_takes_the_chain_of_the_shortest_one_over_its_head():
    text = "Ann met Bo and her aide"
    gold = [document(text, ("her", "a"), ("Ann", "a"), ("Bo", "b"))]
    right = [document(text, ("Ann", "x"), ("her", "x"), ("her aide", "y"), ("Bo", "y"))]
    assert score_aligned(gold, right, "entity", ENGLISH)["conll"] == 100
    assert score_gap(gold, right, ENGLISH)["f1"] == 100
    both = [document(text, ("Ann", "x"), ("her", "x"), ("Bo", "x"))]
    assert score_gap(gold, both, ENGLISH) == pytest.approx(
        {"recall": 100, "precision": 50, "f1": 200 / 3}
    )


PIECES = [
    *"Ann Lee she Mr . , \" ' s and the of U.S. al-Qaeda said on Monday 3 - é 😀 \u0301 \0".split(
        " "
    ),
    *["\n", "</p>", "<b>", "her", "they", "Ann Lee said that she left.", "Rene\u0301e"],
]


@settings(max_examples=40)
@given(
    st.lists(
        st.lists(st.sampled_from(PIECES), max_size=25).map(" ".join) | st.text(max_size=20),
        max_size=3,
    )
)
def test_any_text_gives_mentions_that_nest_inside_their_sentences(model, texts):
    result = model.resolve(texts)
    assert all(chain.label for chain in result.chains)
    assert [document.text for document in result.documents] == texts
    for mention in (mention for chain in result.chains for mention in chain.mentions):
        assert texts[int(mention.document)][mention.start : mention.end] == mention.text
        assert mention.text == mention.text.strip() != ""
    assert len(result.resolved_texts) == len(texts)
    for resolved in result.documents:
        spans = [(m.start, m.end, m.kind) for m in resolved.mentions or ()]
        bounds = [
            (s.offsets[0], s.ends[-1])
            for s in Collection([Document(id="d", text=resolved.text)]).sentences
        ]
        assert len(set(spans)) == len(spans)
        assert all(any(a <= start < end <= b for a, b in bounds) for start, end, _ in spans)
        assert not any(
            a < c < b < d and kind == other for a, b, kind in spans for c, d, other in spans
        )


def test_a_reading_is_kept_and_made_again_if_damaged(model, tmp_path, monkeypatch):
    def resolve():
        return model.resolve(["Ann Lee resigned. She left."]).chains

    cold = resolve()
    (path,) = (tmp_path / "cache").rglob("*.safetensors")
    content = bytearray(whole := path.read_bytes())
    content[len(content) // 2] ^= 64
    path.write_bytes(content)
    assert resolve() == cold
    assert path.read_bytes() == whole
    monkeypatch.setattr("corefweave.components.within.head_ranker.component.read", None)
    assert resolve() == cold


def test_the_workflows_model_resolves_and_is_scored_as_it_does(tiny_project, stories):
    test = [d for d in stories if d.split == "test"]
    resolved = load(tiny_project / "results/demo/news_model").resolve(test).documents
    metrics = json.loads((tiny_project / "results/demo/metrics.json").read_text())["yardstick"]
    assert metrics["fast"]["demo"]["event"]["conll"] == pytest.approx(
        score(test, resolved)["event"]["conll"], abs=0.01
    )


def test_types_and_spans_are_scored_apart_from_links():
    def typed(*mentions):
        listed = [Mention(start=a, end=b, kind="entity", chain="c", type=t) for a, b, t in mentions]
        return [Document(id="d", text="Ann Lee of Oslo runs Acme in May", mentions=listed)]

    gold = typed((0, 7, "person"), (11, 15, "place"), (21, 25, "organization"), (29, 32, "time"))
    found = typed((4, 7, "person"), (21, 25, "person"))
    assert score_name_types(gold, found, ENGLISH) == pytest.approx(
        {"accuracy": 100 / 3, "found": 200 / 3, "accuracy_of_those_found": 50}
    )
    assert score_spans(gold, found, "entity", ENGLISH) == pytest.approx(
        {"recall": 25, "precision": 50, "f1": 100 / 3, "heads_found": 50}
    )


def test_the_large_ranker_is_exported_once_and_again_if_damaged(tiny_project, tmp_path, caplog):
    def chains():
        model = load(tiny_project / "results/demo/news_model", effort="accurate", device="cpu")
        return model.resolve(["Ann Lee resigned. She left."]).chains

    resolvers = int((tiny_project / "results/demo/news_model/resolver.safetensors").exists())
    caplog.set_level("INFO", "corefweave")
    assert chains() == (first := chains())
    assert caplog.text.count("Exporting") == 1 + resolvers
    (path,) = (tmp_path / "cache").rglob("ranker-accurate-windows.onnx")
    path.write_bytes(path.read_bytes()[:100])
    assert chains() == first
    assert caplog.text.count("Exporting") == 2 + resolvers


def test_gum_gives_heads_names_and_roles(corpora):
    (news,) = (d for d in load_corpus("gum-entities", "corpus", corpora) if d.id == "GUM_news_nasa")
    names = [m for m in news.mentions if getattr(m, "form", "") == "name" and m.type == "person"]
    assert any(
        m.start < m.core_start < m.head == m.core_end for m in names
    )  # a title, then two words
    assert all(m.start <= m.head < m.end for m in news.mentions)


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("tne", 869),
        ("gap", 2454),
        ("litbank", 100),
        ("wikinews", 295),
        ("bbc", 1808),
        ("redocred", 1000),
    ],
)
def test_the_corpora_of_entities_are_whole(corpora, name, count):
    assert len(load_corpus(name, "corpus", corpora)) == count


@pytest.mark.parametrize(
    ("text", "bearer"),
    [
        ("Edgar met Samantha, and then she left.", "Samantha"),
        ("Megan phoned Donald twice. Later that week he resigned.", "Donald"),
        ("Megan Holt said that he was tired.", "Megan Holt"),
    ],
)
def test_a_given_name_sways_a_pronoun_but_does_not_bind_it(model, text, bearer):
    chains = model.resolve([text]).chains
    (chain,) = (c for c in chains if {"he", "she"} & {mention.text for mention in c.mentions})
    assert chain.label == bearer
