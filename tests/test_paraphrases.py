"""Paraphrased training sentences keep their mentions and chains."""

import pytest

from corefweave import Document, Mention, read_documents
from corefweave.discourse.paraphrasing import paraphrased
from corefweave.workflow.configuring import load_config
from corefweave.workflow.graph import training_stages
from corefweave.workflow.runner import run_stage


def test_mentions_follow_their_words_or_take_what_replaced_them():
    text = "On Monday, the big quake struck Valmora. Two people died. Aid came."
    words = {"Monday": "entity", "struck": "event", "Valmora": "entity", "died": "event"}
    mentions = [
        Mention(start=text.index(w), end=text.index(w) + len(w), kind=kind, chain=w)
        for w, kind in words.items()
    ]
    document = Document(id="a", text=text, mentions=mentions, split="train")
    reworded = ["The big quake hit Valmora on Monday.", "Nothing of the kind was said there."]
    (copy,) = paraphrased([document], lambda sentences: reworded, 1)
    found = {m.chain: copy.text[m.start : m.end] for m in copy.mentions}
    assert found == {"Monday": "Monday", "struck": "hit", "Valmora": "Valmora"}
    assert (copy.text, copy.split) == (reworded[0] + "\n", "train")


@pytest.mark.system  # it downloads 1 GB
def test_the_stage_adds_only_training_documents(tmp_path, monkeypatch, stories):
    monkeypatch.chdir(tmp_path)
    assert "paraphrases" not in training_stages(load_config({}))
    settings = {"generator": "google/flan-t5-base", "copies": 1, "every": 12}
    for stage in ("paraphrases", "corpus"):
        run_stage(stage, load_config({"paraphrases": settings}))
    added = read_documents(tmp_path / "results/demo/corpus/documents.jsonl")[len(stories) :]
    assert added and {document.split for document in added} == {"train"}
    chains = {m.chain for d in stories if d.split == "train" for m in d.mentions}
    assert {m.chain for document in added for m in document.mentions} <= chains
