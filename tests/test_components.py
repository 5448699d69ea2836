import json
import shutil
from contextlib import chdir

import numpy as np
import pytest
import spacy

from corefweave import CorefweaveError, Document, Mention, load, read_documents, write_documents
from corefweave.components.base import Component
from corefweave.components.links import link_table
from corefweave.components.pairs.features import block_features
from corefweave.components.pairs.scorer import Scorer, second_features
from corefweave.components.state import State
from corefweave.components.subtopics.grouping import make_blocks
from corefweave.config import EncoderSettings
from corefweave.corpora.loading import DEMO_FOLDER
from corefweave.encoders.backends import BACKENDS
from corefweave.encoders.interface import Encoded
from corefweave.encoders.vectors import Vectors
from corefweave.model.known_answer import write_known_answer
from corefweave.model.registry import COMPONENTS
from corefweave.text.collection import Collection
from corefweave.text.lang import ENGLISH
from corefweave.workflow.configuring import load_config
from corefweave.workflow.graph import stages_for
from corefweave.workflow.runner import run_stage


class SameWords(Component):
    """Links every mention to the first in the whole collection that has its words."""

    unit = "collection"
    needs = ("mentions",)
    adds = ("links", "wording")

    def __init__(self, files, effort):
        pass

    def __call__(self, state, runtime):
        collection = state.collection
        words = [" ".join((m.kind, *collection.mention_words(m))) for m in collection.mentions]
        links = [(words.index(w), n, 1.0) for n, w in enumerate(words) if words.index(w) < n]
        return state.add(link_table(links, "words"), mentions={"wording": words})


@pytest.fixture
def listing(tiny_model, tmp_path, monkeypatch):
    """Gives a copy of the tiny model that lists other components."""
    monkeypatch.setitem(COMPONENTS, "words", f"{__name__}:SameWords")

    def copy(components):
        path = shutil.copytree(tiny_model, tmp_path / "model") / "model.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | {"components": components}))
        return path.parent

    return copy


@pytest.mark.parametrize(
    ("components", "message"),
    [
        (["detector", "pairs", "subtopics"], "'pairs' needs group, which none before it adds"),
        (["detector", "oracle"], "needs the component 'oracle'"),
        (["span_ranker"], "model.json is damaged at settings"),
    ],
)
def test_components_that_cannot_work_are_refused_at_load(listing, components, message):
    with pytest.raises(CorefweaveError, match=message):
        load(listing(components))


def test_a_scope_chooses_components(listing, stories):
    folder = listing({"collection": ["detector", "words"], "document": ["detector"]})
    write_known_answer(folder)
    for scope, linked in ((None, True), ("document", False)):
        chains = load(folder, scope=scope).resolve(stories).chains
        assert any(len(chain.mentions) > 1 for chain in chains) == linked


def test_shards_run_components_that_they_know_nothing_of(listing, stories, tmp_path):
    folder = listing(["detector", "subtopics", "words", "pairs", "joiner"])
    write_known_answer(folder)
    raw = [story.model_copy(update={"mentions": None}) for story in stories]
    config = load_config({"shards": 3, "resolve": {"inputs": ["in.jsonl"], "model": str(folder)}})
    with chdir(tmp_path):
        write_documents("in.jsonl", raw)
        for stage in stages_for("resolve"):
            run_stage(stage, config)
        sharded = read_documents("results/demo/resolve/documents.jsonl")
    assert sharded == load(folder).resolve(raw).documents
    chains = {(d.subtopic, mention.chain) for d in sharded for mention in d.mentions}
    assert len(chains) > len({chain for _, chain in chains})  # some cross stories


def test_links_and_attributes_follow_their_mentions():
    def document(*starts):
        mentions = [Mention(start=start, end=start + 1, kind="entity") for start in starts]
        return Document(id="d", text="A B C D", mentions=mentions)

    state = State.start([document(2, 4, 6)], ENGLISH).add(
        link_table([(0, 1, 0.5), (1, 2, 0.75)], "test"),
        includes=[(1, 0), (2, 0)],
        mentions={"letter": ["B", "C", "D"]},
    )
    state = state.with_documents([document(0, 2, 4)])
    assert state.links[["first", "second", "score"]].to_numpy().tolist() == [[1, 2, 0.5]]
    assert (state.includes, state.mention_attributes) == ([(2, 1)], {"letter": [None, "B", "C"]})


@pytest.mark.parametrize(("name", "effort"), [("model", "accurate"), ("document_model", "fast")])
def test_a_loaded_model_never_reads_its_folder_again(tiny_project, stories, tmp_path, name, effort):
    folder = shutil.copytree(tiny_project / "results/demo" / name, tmp_path / "model")
    model, nlp = load(folder, effort=effort), spacy.blank("en")
    nlp.add_pipe("corefweave", config={"model": str(folder), "threshold": 0.05})
    shutil.rmtree(folder)
    own = stories if name == "model" else read_documents(DEMO_FOLDER / "document_corpus.jsonl")
    assert model.resolve([document.text for document in own[:3]], threshold=0.05).chains
    assert nlp(own[0].text).spans


def test_a_second_back_end_stands_behind_the_same_vectors(tiny_encoder, tmp_path, monkeypatch):
    class WordLengths:
        width = 1

        def __init__(self, name, layers):
            pass

        @staticmethod
        def precision():
            return "exact"

        def encode(self, passages):
            sizes = [[len(word) for words in passage for word in words] for passage in passages]
            return [
                Encoded(
                    np.float16([0, *row, 0])[:, None, None], np.arange(len(row))[:, None] + [1, 2]
                )
                for row in sizes
            ]

    monkeypatch.setitem(BACKENDS, "lengths", WordLengths)
    collection = Collection([Document(id="d", text="It burst.")])
    settings = EncoderSettings(name=tiny_encoder(), layers=[1], passage_words=0)
    assert Vectors(collection, settings, tmp_path).width == 16
    other = Vectors(collection, settings.model_copy(update={"backend": "lengths"}), tmp_path)
    assert other.words([0]).flatten().tolist() == [2, 5, 1]
    with pytest.raises(CorefweaveError, match="no encoder back end 'onyx'"):
        Vectors(collection, settings.model_copy(update={"backend": "onyx"}), tmp_path)


def test_a_scorer_reads_its_columns_by_name(tiny_model, tiny_overrides, stories, tmp_path):
    config, collection = load_config(tiny_overrides), Collection(stories[:1])
    blocks = make_blocks(collection, [0], 100)
    encodings = [Vectors(collection, config.fast_encoder, tmp_path)]
    scorer = Scorer.load(tiny_model / "scorer-fast.safetensors")
    first = block_features(collection, blocks[0], encodings)
    second = second_features(
        collection, blocks[0], scorer.first_round(collection, blocks, encodings)
    )
    for features, networks in zip((first, second), scorer.rounds, strict=True):
        assert networks.pairs == list(features.pairs)
        later = features._replace(pairs={"new": features.ends[:, 0], **features.pairs})
        assert networks.logits(later).tolist() == networks.logits(features).tolist()
    assert first.pairs["same_document"].all()
