"""Joining whole chains of events across stories."""

import re

import pytest

from corefweave import Document, Mention
from corefweave.components.base import Runtime
from corefweave.components.joining import chains as joining
from corefweave.components.joining.chain_fitting import score_on_dev, train_chain_scorer
from corefweave.components.state import State
from corefweave.components.story.linker import BlockLinker, load_scorers
from corefweave.model.shipped import NEWS
from corefweave.nn.training import Run
from corefweave.text.lang import ENGLISH
from corefweave.workflow.configuring import load_config

STEPS = ["head_ranker_with_events", "stories", "names"]
LINKER = BlockLinker(load_scorers(NEWS / "story-fast.safetensors"), {"entity": 0.4, "event": 0.3})
CASES = [
    ("Ashby", "Ann Lee", "Norvik Mills"),
    ("Eastmere", "Colin Drayforth", "Harlow Paper"),
    ("Kelso", "Greta Holmby", "Brandt Chemicals"),
    ("Oakham", "Peter Marsh", "Tilden Foods"),
    ("Selby", "Maria Costa", "Westgate Tyres"),
    ("Corwen", "David Okafor", "Lindqvist Timber"),
]
REPORTS = [
    "A fire destroyed the {firm} factory in {town}. {owner}, its owner, saw the fire from home.",
    "Crews fought a fire at the {firm} factory in {town} all night. The fire ruined {owner}.",
    "The fire at the {firm} factory cost {town} its jobs. {owner} blames the fire on a lamp.",
    "{owner} will rebuild the {firm} factory after the fire. No worker in {town} died in the fire.",
    "Insurers study the fire at the {firm} factory in {town}. The fire cost {owner} millions.",
    "Smoke from the fire at the {firm} factory closed schools in {town}. {owner} regrets the fire.",
]


def reports(town, owner, firm):
    for number, report in enumerate(REPORTS):
        text = report.format(town=town, owner=owner, firm=firm)
        mentions = [
            Mention(start=found.start(), end=found.end(), kind="event", chain=town)
            for found in re.finditer("fire", text)
        ]
        yield Document(id=f"{town} {number}", text=text, mentions=mentions)


def read(model, cases, per_story):
    documents = [document for case in cases for document in reports(*case)]
    story_of = {document.id: number // per_story for number, document in enumerate(documents)}
    state = State.start(documents, ENGLISH)
    stories = [story_of[document.id] for document in state.collection.documents]
    state = state.add(documents={"subtopic": stories, "group": stories})
    return model._pipeline.run(state, Runtime([], None), STEPS)


def towns_of_chains(state):
    found = {}
    for chain, town in zip(state.chains(), state.collection.gold_chains(), strict=True):
        if town:
            found.setdefault(chain, set()).add(town)
    return sorted(map(sorted, found.values()))


@pytest.mark.parametrize("neighbourhood", [500, 11])
def test_a_cut_story_is_joined_and_like_incidents_are_not(model, monkeypatch, neighbourhood):
    monkeypatch.setattr(joining, "NEIGHBOURHOOD", neighbourhood)
    run, runtime = model._pipeline.run, Runtime([], None)
    linked = run(read(model, CASES, per_story=3), runtime, ["story_linker"])
    towns = sorted([town] for town, *_ in CASES)
    assert towns_of_chains(linked) == sorted(2 * towns)
    joined = towns_of_chains(run(linked, runtime, ["chain_joiner"]))
    if neighbourhood == 500:
        assert joined == towns
    else:  # two pieces may fall into different neighbourhoods
        assert {*map(len, joined)} == {1} and len(joined) < 2 * len(towns)


def test_training_on_whole_stories_learns_to_join_cut_ones(model, tmp_path):
    settings = load_config({}).chain_joiner.model_copy(update={"folds": 2, "epochs": 60})
    train, dev = read(model, CASES[:4], per_story=6), read(model, CASES[4:], per_story=6)
    scorer = train_chain_scorer([train], LINKER, settings, 5000, Run(0, tmp_path))
    scores = score_on_dev([("dev", dev)], LINKER, joining.ChainScorer.of(scorer.arrays()), 5000)
    cut = scores["dev, stories cut in two"]
    assert cut["before"] < 80 and cut["after"] == scores["dev"]["after"] == 100


def test_a_corpus_without_long_chains_trains_no_joiner(model, tmp_path):
    state = model._pipeline.run(
        State.start([next(reports(*case)) for case in CASES], ENGLISH), Runtime([], None), STEPS
    )
    settings = load_config({}).chain_joiner
    assert train_chain_scorer([state], LINKER, settings, 5000, Run(0, tmp_path)) is None
