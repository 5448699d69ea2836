import json
import shutil
import textwrap

import pytest

from corefweave import CorefweaveError, Document, Mention, read_documents, resolve, score, subtopics
from corefweave.api import SHIPPED_MODEL

both_efforts = pytest.mark.parametrize("effort", ["fast", "accurate"])


def chains(documents):
    return [[mention.chain for mention in document.mentions] for document in documents]


def event(text, *spans, name="d", kind="event"):
    return Document(
        id=name, text=text, mentions=[Mention(start=a, end=b, kind=kind) for a, b in spans]
    )


@both_efforts
def test_the_workflow_scores_what_the_product_gives(tiny_project, tiny_model, effort):
    folder = tiny_project / "results/demo/evaluation"
    resolved = resolve(read_documents(folder / "gold.jsonl"), effort=effort, model=tiny_model)
    assert {d.id: d for d in resolved} == {
        d.id: d for d in read_documents(folder / f"{effort}.jsonl")
    }


@both_efforts
def test_ids_order_labels_and_cache_change_nothing(stories, tiny_model, effort):
    expected = chains(resolve(stories, effort=effort, model=tiny_model))
    assert 1 < len({chain for own in expected for chain in own}) < sum(map(len, expected))
    disguised = [
        Document(
            id=str(n),
            text=d.text,
            mentions=[m.model_copy(update={"chain": None}) for m in d.mentions],
        )
        for n, d in enumerate(reversed(stories))
    ]
    assert chains(resolve(disguised, effort=effort, model=tiny_model))[::-1] == expected


def test_hard_wrapping_changes_nothing(stories, tiny_model):
    wrapped = [
        d.model_copy(update={"text": textwrap.fill(d.text, 60, break_on_hyphens=False)})
        for d in stories
    ]
    assert chains(resolve(wrapped, model=tiny_model)) == chains(resolve(stories, model=tiny_model))


@both_efforts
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
def test_odd_documents_come_back_whole(tiny_model, effort, documents):
    for before, after in zip(
        documents, resolve(documents, effort=effort, model=tiny_model), strict=True
    ):
        assert (after.id, after.text) == (before.id, before.text)
        assert [(m.start, m.end, m.chain[0]) for m in after.mentions] == [
            (m.start, m.end, "E" if m.kind == "event" else "N") for m in before.mentions
        ]


def test_includes_goes_with_the_chains_that_it_names(tiny_model):
    (resolved,) = resolve(
        [Document(id="d", text="a", mentions=[], includes={"x": ["y"]}, page=3)], model=tiny_model
    )
    assert resolved.model_extra == {"page": 3}


def test_bad_collections_are_refused(monkeypatch):
    with pytest.raises(CorefweaveError, match="'d' has no 'mentions'"):
        resolve([Document(id="d", text="It burst.")])
    with pytest.raises(CorefweaveError, match="2 documents have the id 'd'"):
        resolve([event("a"), event("b")])
    with pytest.raises(CorefweaveError, match="not 'best'"):
        resolve([], effort="best")
    monkeypatch.setattr(subtopics, "MAX_DOCUMENTS", 1)
    with pytest.raises(CorefweaveError, match="the limit is 1"):
        resolve([event("a"), event("b", name="e")])


def test_bad_models_are_refused(tiny_model, stories, tmp_path):
    with pytest.raises(CorefweaveError, match="is not a model"):
        resolve(stories, model=tmp_path)
    copy = shutil.copytree(tiny_model, tmp_path / "model")
    (copy / "scorer-fast.safetensors").write_bytes(b"broken")
    with pytest.raises(CorefweaveError, match=r"scorer-fast\.safetensors is damaged"):
        resolve(stories, model=copy)
    (copy / "model.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(CorefweaveError, match="format version 2"):
        resolve(stories, model=copy)


@both_efforts
def test_the_shipped_model_resolves_stories_that_it_never_saw(stories, effort):
    report = score(stories, resolve(stories, effort=effort))
    assert report["event"]["conll"] > 70
    assert report["entity"]["conll"] > 80


def test_the_shipped_model_is_small():
    assert 0 < sum(path.stat().st_size for path in SHIPPED_MODEL.iterdir()) < 30e6
