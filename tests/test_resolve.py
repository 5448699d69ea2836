import json
import shutil
import textwrap

import pytest
import spacy
import torch
from spacy.tokens import DocBin

from corefweave import CorefweaveError, Document, Mention, link_docs, load, read_documents, score
from corefweave.components.pairs.block_linker import BlockLinker
from corefweave.model.shipped import PLAIN
from corefweave.nn.weights import read_tensors, write_tensors


@pytest.fixture(scope="module", params=["fast", "accurate"])
def either(request, tiny_model):
    return load(tiny_model, effort=request.param)


def chains(resolution):
    return [[mention.chain for mention in d.mentions] for d in resolution.documents]


def event(text, *spans, name="d", kind="event"):
    return Document(
        id=name, text=text, mentions=[Mention(start=a, end=b, kind=kind) for a, b in spans]
    )


def test_the_workflow_scores_what_the_product_gives(tiny_project, either):
    folder = tiny_project / "results/demo/evaluation"
    resolved = either.resolve(read_documents(folder / "gold.jsonl")).documents
    report = score(read_documents(folder / f"{either._pipeline.effort}.jsonl"), resolved)
    assert report["event"]["b3"]["f1"] == report["entity"]["b3"]["f1"] == 100


def test_ids_order_labels_and_cache_change_nothing(stories, either, monkeypatch, tmp_path):
    expected = either.resolve(stories).documents
    found = [mention.chain for document in expected for mention in document.mentions]
    assert 1 < len(set(found)) < len(found)
    disguised = [
        Document(
            id=str(n),
            text=d.text,
            mentions=[m.model_copy(update={"chain": None}) for m in d.mentions],
        )
        for n, d in enumerate(reversed(stories))
    ]
    for cache in ("cache", "cold"):
        monkeypatch.setenv("COREFWEAVE_CACHE", str(tmp_path / cache))
        others = zip(either.resolve(disguised).documents[::-1], stories, strict=True)
        report = score(
            expected, [d.model_copy(update={"id": original.id}) for d, original in others]
        )
        assert report["event"]["conll"] == report["entity"]["conll"] == 100


def test_hard_wrapping_changes_nothing(stories, tiny):
    wrapped = [
        d.model_copy(update={"text": textwrap.fill(d.text, 60, break_on_hyphens=False)})
        for d in stories
    ]
    others = zip(tiny.resolve(wrapped).documents, stories, strict=True)
    unwrapped = [d.model_copy(update={"text": original.text}) for d, original in others]
    report = score(tiny.resolve(stories).documents, unwrapped)
    assert report["event"]["conll"] == report["entity"]["conll"] == 100


@pytest.mark.parametrize(
    "documents",
    [
        [],
        [event("")],
        [event("It burst.", (3, 8)), event(" \n", name="e")],
        [event("It burst.", (3, 8), (3, 8), (4, 6), (0, 9))],
        [event("It burst.", (3, 8)), event("It burst.", (3, 8), name="copy")],
        [event("Dam burst.", (4, 9)), event("Dam burst.", (0, 3), name="e", kind="entity")],
        [event("😀 [SEP] \x00 é .", (0, 1), (2, 7), (8, 9), (12, 13))],
        [event("dam burst " * 200, (4, 9), (0, 1999), (1994, 1999))],
    ],
)
def test_odd_documents_come_back_whole(either, documents, tmp_path):
    either.resolve(documents).save(tmp_path)
    for before, after in zip(documents, read_documents(tmp_path / "documents.jsonl"), strict=True):
        assert (after.id, after.text) == (before.id, before.text)
        assert [(m.start, m.end, m.chain[0]) for m in after.mentions] == [
            (m.start, m.end, "E" if m.kind == "event" else "N") for m in before.mentions
        ]


def test_mentions_are_detected_only_where_the_key_is_absent(tiny, stories):
    raw, none = Document(id="a", text=stories[0].text), event(stories[1].text)
    assert [bool(found) for found in chains(tiny.resolve([raw, none]))] == [True, False]


def test_includes_goes_with_the_chains_that_it_names(tiny):
    given = Document(id="d", text="a", mentions=[], includes={"x": ["y"]}, page=3)
    (resolved,) = tiny.resolve([given]).documents
    assert (resolved.includes, resolved.model_extra) == (None, {"page": 3})


def test_a_higher_threshold_links_less(stories):
    model = load()
    counts = [len(model.resolve(stories, threshold=value).chains) for value in (0.1, 0.5, 0.9)]
    assert counts[0] < counts[1] < counts[2]


@pytest.mark.parametrize("threshold", [0.5, 0.8, 0.95])
def test_the_threshold_is_the_least_score_of_a_networks_link(model, stories, threshold):
    texts = [story.text for story in stories]
    texts += ["Mayor Ann Holt opened the Vell school.", "Ms Holt was glad of the Vell school."]
    result = model.resolve(texts, threshold=threshold)
    links = result._store.links.to_pandas()
    is_scored = links.source.str.match("event|description|antecedent")
    assert links.score[is_scored].min() >= threshold
    assert [len(c.documents) for c in result.chains if c.label == "Ann Holt"] == [2]


def test_an_interrupted_run_keeps_its_finished_blocks(tiny, stories, monkeypatch):
    links, started = BlockLinker.links, []

    def interrupted_once(self, block, decisions):
        started.append(block.number)
        if started == [0, 1, 2, 3]:
            raise KeyboardInterrupt
        return links(self, block, decisions)

    monkeypatch.setattr("corefweave.nn.parallel.MOST_WORKERS", 1)
    monkeypatch.setattr(BlockLinker, "links", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        tiny.resolve(stories)
    tiny.resolve(stories)
    assert started[:6] == [0, 1, 2, 3, 3, 4]


def test_bad_arguments_are_refused(tiny):
    for documents, options, message in (
        ([event("a"), event("b")], {}, "2 documents have the id 'd'"),
        ("The dam burst.", {}, "Give a list"),
        ([None], {}, "Document 0"),
        (["a"], {"threshold": 50}, "between 0 and 1"),
    ):
        with pytest.raises(CorefweaveError, match=message):
            tiny.resolve(documents, **options)
    with pytest.raises(CorefweaveError, match="not 'best'"):
        load(effort="best")


def test_bad_models_are_refused(tiny_model, tmp_path):
    with pytest.raises(CorefweaveError, match="is not a model"):
        load(tmp_path)
    copy = shutil.copytree(tiny_model, tmp_path / "model")
    (copy / "scorer-fast.safetensors").write_bytes(b"broken")
    with pytest.raises(CorefweaveError, match=r"scorer-fast\.safetensors is damaged"):
        load(copy)
    (copy / "model.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(CorefweaveError, match="format version 2"):
        load(copy)


def test_a_model_that_quietly_finds_nothing_is_refused(tmp_path):
    path = shutil.copytree(PLAIN, tmp_path / "model") / "detector.safetensors"
    write_tensors(path, {**read_tensors(path), "classify.bias": torch.tensor([999.0, 0, 0])})
    with pytest.raises(CorefweaveError, match="no longer gives its known answer"):
        load(path.parent)


def test_text_in_the_other_language_is_named(tiny, caplog):
    tiny.resolve(["The dam burst."])
    assert "--lang" not in caplog.text
    tiny.resolve(["Плотина у села Ольховка рухнула в среду."])
    assert "may need --lang ru" in caplog.text


def test_spacy_results_survive_docbin(tiny, tiny_model, stories):
    def groups(doc):
        return {key: [(s.text, s.label_, s.id_) for s in group] for key, group in doc.spans.items()}

    nlp = spacy.blank("en")
    together = list(nlp.pipe(story.text for story in stories[:3]))
    link_docs(together, tiny, threshold=0.05)
    assert set(together[0].spans) & set(together[1].spans)
    nlp.add_pipe("corefweave", config={"model": str(tiny_model)})
    docs = [*together, nlp(stories[0].text)]
    restored = DocBin().from_bytes(DocBin(docs=docs).to_bytes()).get_docs(spacy.blank("en").vocab)
    assert all(map(groups, docs))
    assert list(map(groups, restored)) == list(map(groups, docs))
