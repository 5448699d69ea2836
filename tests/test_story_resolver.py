"""The last step of the default model's `accurate`."""

import json
import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from corefweave import CorefweaveError, Document, Mention
from corefweave.components.base import ModelFiles, Runtime
from corefweave.components.linking.features import Features
from corefweave.components.linking.table import are_linked
from corefweave.components.state import State
from corefweave.components.story.component import StoryLinker
from corefweave.components.story.linker import BlockLinker, OpenBlock, load_scorers
from corefweave.components.story.resolver import StoryResolver, doubtful_pairs
from corefweave.components.story.resolver_fitting import (
    _in_one_collection,
    open_blocks,
    train_story_resolver,
    weigh_resolver,
)
from corefweave.components.story.scorer import FirstRound
from corefweave.model.shipped import BRIDGED, NEWS
from corefweave.nn.training import Run
from corefweave.text.collection import Collection
from corefweave.text.lang import ENGLISH
from corefweave.workflow.configuring import load_config
from corefweave.workflow.graph import training_stages
from corefweave.workflow.reuse import story_resolver_start

STEPS = "head_ranker_with_events", "stories", "names"
SETTINGS = load_config({}).story_resolver
THRESHOLDS = {"entity": 0.3, "event": 0.3}
LINKER = BlockLinker(load_scorers(NEWS / "story-fast.safetensors"), THRESHOLDS)


def falls(name, chains):
    """A sentence for each chain, whose "fell" is in it."""
    sentence = "Rain fell there. "
    mentions = [
        Mention(start=start, end=start + 4, kind="event", chain=chain)
        for start, chain in zip(range(5, 999, len(sentence)), chains, strict=False)
    ]
    return Document(id=name, text=sentence * len(chains) + name, mentions=mentions)


def first_round(logits):
    items = [SimpleNamespace(mention=number) for number in range(4)]
    features = Features(np.array([*logits]), {}, {}, None)
    return FirstRound(items, features, np.array([*logits.values()], np.float32))


def files_of(overrides, **changes):
    config = load_config({**overrides, "story_resolver": {"width": 16, **changes}})
    return ModelFiles(NEWS, {"settings": config.model_dump()})


@pytest.fixture(scope="module")
def read(model, stories):
    return model._pipeline.run(State.start(stories, ENGLISH), Runtime([], None), STEPS)


@pytest.mark.parametrize(
    ("budget", "wanted"), [(0.25, [2]), (0.5, [0, 2]), (0.75, [0, 2, 3]), (9, [0, 2, 3])]
)
def test_the_most_doubtful_pairs_are_read_and_settled_ones_never(budget, wanted):
    first = first_round({(0, 1): -1, (0, 2): 6, (1, 2): 0.2, (1, 3): 2.5, (2, 3): -4})
    settings = SETTINGS.model_copy(update={"budget": budget})
    pairs = doubtful_pairs(Collection([falls("A", "abcd")]), range(4), first, settings)
    assert list(pairs.index) == wanted
    assert pairs.text[2] == (1, 2)


def test_a_verdict_is_the_resolvers_logit_over_a_share_of_the_linkers(monkeypatch):
    says_two = SimpleNamespace(read=lambda discourse, pairs: pairs.assign(logit=2.0))
    monkeypatch.setattr("corefweave.components.story.resolver.Resolvers", lambda *_: says_two)
    resolver = StoryResolver(NEWS, files_of({}, cheap_share=0.5))
    story = SimpleNamespace(collection=Collection([falls("A", "abcd")]))
    first = first_round({(0, 1): -1, (0, 2): 6})
    block, revised = OpenBlock(story, range(4), [], first), []
    scorer = SimpleNamespace(second_round=lambda first: revised.append(first.logits.tolist()))
    monkeypatch.setattr("corefweave.components.story.linker.link_items", lambda *_: [])
    for weight in (1, 0.5):
        BlockLinker({"event": scorer}, THRESHOLDS).close(block, weight * resolver.changes(block))
    assert revised == [[1.5, 6], [0.25, 6]]


def test_the_resolvers_changes_count_by_the_models_weight(read, monkeypatch):
    def says_no(folder, files):
        return SimpleNamespace(encoder="", changes=lambda block: block.first.logits * 0 - 2)

    def event_links(weight):
        description = json.loads((NEWS / "model.json").read_text()) | {"resolver_weight": weight}
        linker = StoryLinker(ModelFiles(NEWS, description), "accurate")
        linker._scorers = LINKER.scorers  # the state is of the small ranker
        return linker(read, Runtime([], None)).links.source.str.startswith("event").sum()

    monkeypatch.setattr("corefweave.components.story.resolver.StoryResolver", says_no)
    assert event_links(None) > event_links(0.5) > event_links(2)


def test_corpora_keep_their_labels_in_one_collection_even_with_the_same_ids():
    pairs = pd.DataFrame({"first": [0, 0, 1], "second": [1, 2, 2], "logit": [1.0, 2.0, 3.0]})
    parts = [falls("A", "aab"), falls("B", ["a", None, "a"]).model_copy(update={"id": "A"})]
    whole, joined = _in_one_collection([(Collection([part]), pairs) for part in parts])
    assert joined.logit.tolist() == [1, 2, 3, 2]
    assert are_linked(whole, joined[["first", "second"]].to_numpy()).tolist() == [1, 0, 0, 1]
    assert [{whole.sentences[s].document for s in text} for text in joined.text] == [
        {whole.mentions[number].document} for number in joined["first"]
    ]


def test_a_training_block_is_scored_by_one_fold(read):
    (story, *_, held_out), (*_, whole) = (
        next(open_blocks(read, LINKER, 5000, is_train)) for is_train in (True, False)
    )
    folds = [LINKER.scorers["event"].first_round(story, whole.items, fold) for fold in range(3)]
    assert [np.array_equal(fold.logits, held_out.logits) for fold in folds].count(True) == 1
    assert not np.array_equal(whole.logits, held_out.logits)


def test_training_mends_the_linkers_errors_in_sample(read, tiny_overrides, tmp_path):
    files = files_of(tiny_overrides, epochs=12, learning_rate=0.01, budget=2, floor=0)
    train_story_resolver([read], LINKER, files, Run(0), tmp_path)
    report = weigh_resolver([("demo", read)], LINKER, files, tmp_path)
    before, after = (report["dev"][str(w)]["demo"] for w in (0.0, report["weight"]))
    assert after > before + 3


def test_a_corpus_without_doubts_is_refused_with_the_way_out(read, tiny_overrides, tmp_path):
    with pytest.raises(CorefweaveError, match="budget: 0"):
        train_story_resolver([read], LINKER, files_of(tiny_overrides, floor=0.6), Run(0), tmp_path)


def test_it_starts_from_bridged_only_with_that_encoder_and_rank(tiny_overrides):
    others = [{"story_resolver": keys} for keys in ({"adapter_rank": 8}, {"from_bridged": False})]
    others.append({"accurate_ranker": tiny_overrides["accurate_ranker"]})
    starts = [story_resolver_start(load_config({"preset": "news", **o})) for o in ({}, *others)]
    assert starts == [BRIDGED / "resolver.safetensors", None, None, None]


def test_without_a_budget_the_stage_is_left_out():
    assert "story_resolver" in training_stages(load_config({}))
    assert "story_resolver" not in training_stages(load_config({"story_resolver": {"budget": 0}}))


def test_a_model_without_a_resolver_differs_only_in_its_events(accurate, stories, tmp_path):
    shutil.copy(NEWS / "story-accurate.safetensors", tmp_path)
    description = json.loads((NEWS / "model.json").read_text())
    del description["resolver_weight"], description["settings"]["story_resolver"]
    pipeline, runtime = accurate._pipeline, Runtime([], None)
    state = pipeline.run(State.start(stories[:3], ENGLISH), runtime, STEPS)

    def scores(linker):
        links = linker(state, runtime).links
        are_events = links.source.str.startswith("event")
        return links.score[~are_events].tolist(), links.score[are_events].tolist()

    entities, events = scores(StoryLinker(ModelFiles(tmp_path, description), "accurate"))
    same_entities, other_events = scores(pipeline.components["story_linker"])
    assert entities == same_entities
    assert events != other_events
