import re
from datetime import date
from itertools import permutations, product
from math import comb

import numpy as np
import pytest
import torch
from made_up import concluded

from corefweave import Document, Mention
from corefweave.components.base import Runtime
from corefweave.components.linking.features import Features
from corefweave.components.linking.network import PairNetwork
from corefweave.components.linking.scorer import Round, part
from corefweave.components.links import reasoned_links
from corefweave.components.reporting import _past_hidden
from corefweave.components.state import State, gather
from corefweave.components.story.alterations import ALTERED, altered
from corefweave.components.story.calibration import calibrated, fit_calibration
from corefweave.components.story.clustering import cluster
from corefweave.components.story.facts import EventFacts, fact_columns
from corefweave.components.story.features import NEAREST, story_features
from corefweave.components.story.fitting import fit_linker
from corefweave.components.story.index import EventIndex
from corefweave.components.story.items import Story
from corefweave.components.story.scorer import Scores, StoryScorer
from corefweave.components.story.training_blocks import MADE_UP, LabelledItems
from corefweave.components.subtopics.grouping import cluster_documents
from corefweave.model.shipped import NEWS
from corefweave.nn.training import Run
from corefweave.results.confidence import chain_confidences
from corefweave.storage.arrays import read_arrays
from corefweave.text.collection import Collection
from corefweave.text.lang import ENGLISH
from corefweave.text.times import When
from corefweave.workflow.configuring import load_config
from corefweave.workflow.state_files import read_state, write_state

SWAPPED, TOLD_BEFORE = "actors among involved, lower", "told before its day"
ARREST = "Police arrested Colin Drayforth in Ashby."


def facts(**sets):
    return EventFacts(**{name: frozenset(values) for name, values in sets.items()})


def merges(named, pairs, threshold=0.3, chains=None):
    scores = Scores(np.array([pair[:2] for pair in pairs]), np.array([pair[2] for pair in pairs]))
    named = list(map(frozenset, named))
    found = cluster(chains or range(len(named)), named, scores, threshold)
    return [(first, second, round(mean, 5)) for first, second, mean in found]


@pytest.mark.parametrize("chains", [(-1, -2), (-2, -3), (0, 1)])
def test_two_chains_share_nothing_whatever_their_numbers(chains):
    columns = fact_columns([facts(actors=[chain]) for chain in chains], np.array([[0, 1]]))
    assert (columns["shared actors"][0], columns["actors differ"][0]) == (0, True)


def test_a_chain_cannot_drift_from_one_name_to_another():
    pairs = [(0, 1, 0.9), (1, 2, 0.8)]
    assert merges([[], [], []], pairs) == [(0, 1, 0.9), (1, 2, 0.4)]
    assert merges([[-1], [], [-2]], pairs) == [(0, 1, 0.9)]


def test_a_chain_is_one_cluster_from_the_start_and_has_the_names_of_all_its_items():
    assert merges([[], [], []], [(1, 2, 0.8)], chains=[5, 5, 6]) == [(1, 2, 0.4)]
    assert merges([[-1], [], [-2]], [(1, 2, 0.8)], chains=[5, 5, 6]) == []
    assert merges([[-1], [-2], [-2]], [(1, 2, 0.8)], chains=[5, 5, 6]) == [(1, 2, 0.4)]


@pytest.mark.parametrize(
    ("one", "other", "column", "value"),
    [
        (facts(actors=[1]), facts(actors=[2]), "actors differ", 1),
        (facts(actors=[1]), facts(), "actors differ", 0),
        (facts(actors=[1]), facts(actors=[1]), "shared actors", 1),
        (facts(actors=[1], involved=[1, 2]), facts(actors=[2], involved=[1, 2]), SWAPPED, 1),
        (facts(actors=[1], involved=[1, 2]), facts(actors=[2], involved=[2]), SWAPPED, -1),
        (facts(moods=["asserted"]), facts(moods=["negated"]), "moods differ", 1),
        (facts(told_by=[date(2020, 3, 1)]), facts(times=[When(2020, 3, 9)]), TOLD_BEFORE, 1),
        (facts(told_by=[date(2020, 3, 1)]), facts(times=[When(2020, 3)]), TOLD_BEFORE, 0),
        (facts(title=["dubai"]), facts(title=["european", "indoor"]), "title differ", 1),
        (facts(times=[When(2011)]), facts(times=[When(2018, 10)]), "times differ", 1),
        (facts(times=[When(weekday=6)]), facts(times=[When(weekday=0)]), "times differ", 0),
        (facts(times=[When(weekday=4)]), facts(times=[When(weekday=0)]), "times differ", 1),
    ],
)
def test_facts_are_columns_that_read_the_same_both_ways(one, other, column, value):
    columns = fact_columns([one, facts(), other], np.array([[0, 2], [2, 0]]))
    assert columns[column].astype(float).tolist() == pytest.approx([value] * 2)


def stories_of(documents):
    collection = Collection(documents)
    found = cluster_documents(collection, load_config({}).stories)
    return dict(zip((document.id for document in collection.documents), found, strict=True))


def test_the_learnt_stories_are_the_true_ones(stories):
    found = stories_of(stories)
    pairs = {(document.subtopic, found[document.id]) for document in stories}
    assert len(pairs) == len(set(found.values())) == len({d.subtopic for d in stories})


def test_copies_of_its_articles_do_not_break_a_story_up(stories):
    copies = [
        Document(id=f"{d.id} {n}", text=f"{d.text} More follows.")
        for d in stories[:3]
        for n in "ab"
    ]
    assert len(set(stories_of([*stories[:3], *copies]).values())) == 1


def test_stories_are_found_beyond_one_neighbourhood(stories, monkeypatch):
    whole = stories_of(stories)
    monkeypatch.setattr("corefweave.components.subtopics.grouping.NEIGHBOURHOOD", 12)
    assert stories_of(stories) == whole


@pytest.mark.parametrize(
    ("phrase", "is_ahead", "expected"),
    [
        ("on Monday", False, "2024-01-08"),
        ("on Monday", True, "2024-01-15"),
        ("on Wednesday", False, "2024-01-10"),
        ("on last Wednesday", False, "2024-01-03"),
        ("at yesterday", False, "2024-01-09"),
        ("on 3 March 2011", False, "2011-03-03"),
        ("on Dec . 24", False, "2023-12-24"),
        ("in May", True, "2024-05"),
        ("in last month", False, "2023-12"),
        ("in 1994", False, "1994"),
        ("on 31 February 2011", False, "2011-02"),
        ("since 1994", False, None),
        ("in two years", False, None),
    ],
)
def test_times_are_read_against_the_articles_date(phrase, is_ahead, expected):
    before, *words = phrase.split()
    when = ENGLISH.read_time(before, words, date(2024, 1, 10), is_ahead)
    assert (when and when.text) == expected


def test_without_a_date_a_weekday_gives_no_day():
    assert ENGLISH.read_time("on", ["Monday"], None, False).text == ""


@pytest.mark.parametrize("activation", ["relu", "gelu"])
def test_numpy_applies_the_network_that_torch_trains(activation):
    rng, ends = np.random.default_rng(0), np.array([[0, 1], [1, 3], [0, 2]])
    pairs, items, vectors = (
        rng.normal(size=shape).astype("f") for shape in ((3, 5), (4, 2), (4, 6))
    )
    network = PairNetwork(5, 2, 6, load_config({}).story_linker, activation).eval()
    network.pair_scale.fit(torch.from_numpy(pairs))
    wanted = network(*map(torch.from_numpy, (ends, pairs, items, vectors))).detach().numpy()
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    features = Features(ends, dict(enumerate(pairs.T)), dict(enumerate(items.T)), vectors)
    assert Round([weights], activation).logits(features) == pytest.approx(wanted, abs=1e-5)


def test_a_weak_link_costs_more_between_two_halves_than_at_an_edge():
    def confidence(*scores):
        links = reasoned_links((n, n + 1, score, "event") for n, score in enumerate(scores))
        return chain_confidences(links, np.zeros(4, int), 1)[0]

    assert confidence(1, 0.4, 1) == pytest.approx(0.6)
    assert confidence(1, 1, 0.4) == pytest.approx(0.7)


def test_calibration_lowers_the_scores_that_were_too_sure():
    """Of forty pairs at 0.9, half are right."""
    documents = [
        Document(
            id=str(n),
            text=f"Fire {n} and fire",
            mentions=[
                Mention(start=0, end=4, kind="event", chain=f"{n}"),
                Mention(start=11, end=15, kind="event", chain=f"{n}" if n % 2 else f"{n}b"),
            ],
        )
        for n in range(10, 50)
    ]
    links = reasoned_links((n, n + 1, 0.9, "event place") for n in range(0, 80, 2))
    calibration = fit_calibration(State.start(documents, ENGLISH).add(links))
    scores = calibrated(reasoned_links([(0, 1, 0.9, "event"), (0, 1, 0.9, "alias")]), calibration)
    assert scores.score.tolist() == pytest.approx([0.6, 0.9], abs=0.1)


def read(model, documents):
    pipeline, state = model._pipeline, State.start(documents, ENGLISH)
    return pipeline.run(state, Runtime([], None), ["head_ranker_with_events", "stories", "names"])


def test_the_index_pairs_only_events_of_two_groups_that_share_a_noun_and_a_name(model):
    texts = [
        "The Chile earthquake killed many. The Chile earthquake was strong.",
        "Chile is still rebuilding after the earthquake.",
        "The Peru earthquake cut the road.",
        "Chile held an election.",
    ]
    state = read(model, [Document(id=str(n), text=text) for n, text in enumerate(texts)])
    index = EventIndex(Story(state), range(len(texts)))
    (block,) = index.blocks(by_title=False)
    names = [[*state.collection.mention_keys()][number][0] for number in block]
    pairs = {(names[a], names[b]) for a, b in np.argwhere(index.candidates(block))}
    assert (sorted(names), pairs) == (["0", "0", "1"], {("0", "1"), ("1", "0")})


def test_every_pair_of_a_long_chain_is_scored_but_not_every_pair_of_reporting_verbs(model):
    text = " ".join(f"Witness {n} said that the earthquake shook house {n}." for n in range(90))
    story = Story(read(model, [Document(id="long", text=text)]))
    items = story.events(range(len(story.traits)))
    scales = part(read_arrays(NEWS / "story-fast.safetensors"), "event.scales")
    heads = np.array([item.bags["head"][0] for item in items])
    pairs = heads[story_features(story, items, scales).ends]
    assert (pairs == "earthquake").all(1).sum() == comb(90, 2)
    assert 0 < (pairs == "say").all(1).sum() <= 90 * NEAREST


def test_training_learns_to_link_named_events_across_stories(model, monkeypatch, tmp_path):
    monkeypatch.setattr("corefweave.components.story.index.BLOCK", 12)
    countries = "Chile Peru Iran Japan Italy Nepal".split()
    endings = "cut the road", "is in a new film", "raised the price of bread"

    def document(country, year, ending):
        year += countries.index(country)
        text = f"The {year} {country} earthquake {ending}, said a man."
        spans = [found.span() for found in re.finditer("earthquake|a man", text)]
        mentions = [
            Mention(start=start, end=end, kind=kind, chain=f"{kind} {country} {year}")
            for (start, end), kind in zip(spans, ("event", "entity"), strict=True)
        ]
        return Document(id=f"{country} {year} {ending}", text=text, mentions=mentions)

    def corpus(chosen, stories):
        state = read(model, [document(*row) for row in product(chosen, (1990, 2005), endings)])
        groups = [number % stories for number in range(len(state.collection.documents))]
        return state.add(documents={"subtopic": groups, "group": groups})

    changes = {"width": 16, "folds": 2, "epochs": 60, "learning_rate": 0.02}
    settings = load_config({}).story_linker.model_copy(update=changes)
    train, dev = corpus(countries[:4], 2), corpus(countries[4:], 12)
    report = fit_linker([train], {"dev": dev}, settings, 5000, Run(0, tmp_path)).report
    assert max(report["event"]["dev"]["dev"]) < 50 < 90 < max(report["index"]["dev"]["dev"])


def test_an_altered_mention_is_a_negative_only_where_a_fact_differs(model):
    texts = [f"Police arrested Colin Drayforth in Ashby on Monday{end}" for end in ".!?"]
    state = read(model, [Document(id=str(n), text=text) for n, text in enumerate(texts)])
    story = Story(state)
    first, *others = story.events(range(len(state.collection.mentions)))
    ends, changed = np.array([[0, 1], [0, 2], [1, 2]]), set()
    for seed in range(20):
        items = [altered(first, np.random.default_rng(seed)), others[0], others[1]]
        items[2] = items[2]._replace(facts=EventFacts())
        columns = fact_columns([item.facts for item in items], ends)
        block = LabelledItems(story, items, np.array([MADE_UP, 0, 0]), 0)
        assert block.labels(Features(ends, columns, {}, None)).tolist() == [0, -1, 1]
        changed |= {fact for fact in ALTERED if columns.get(f"{fact} differ", [0])[0]}
    assert changed >= {"targets", "places", "times", "moods"}


@pytest.mark.parametrize(
    ("texts", "dates"),
    [
        (["Drayforth said that police had left Ashby.", ARREST], [None, None]),
        (["The bank closed on Monday.", "The bank had failed."], ["01/02/2024", "13/02/2024"]),
    ],
    ids=["a person's full name", "the order of day and month"],
)
def test_a_shard_knows_what_only_other_shards_show(model, tmp_path, texts, dates):
    documents = [Document(id=text, text=text, date=d) for text, d in zip(texts, dates, strict=True)]
    state = read(model, documents)
    number = [document.id for document in state.collection.documents].index(texts[0])
    write_state(tmp_path, state.with_documents([state.collection.documents[number]]))
    whole, shard = Story(state), Story(read_state(tmp_path, ENGLISH, tmp_path))
    assert whole.people or whole.dates[number] == date(2024, 2, 1)
    expected = whole.content(state.collection.document_mentions[number])
    assert shard.content(range(len(shard.traits))) == expected


def test_the_order_of_the_shards_changes_no_file(model, tmp_path):
    texts = {"a": "John met Mary. They left.", "b": "Anna met Peter. They sang."}
    documents = [Document(id=name, text=text) for name, text in texts.items()]
    state = model._pipeline.resolve(State.start(documents, ENGLISH), None, None)
    assert len(state.includes) == 4
    shards = [state.with_documents([document]) for document in state.collection.documents]
    saved = []
    for order in permutations(shards):
        folder = tmp_path / str(len(saved))
        concluded(gather(state.collection, order), list(texts)).save(folder)
        saved.append({path.name: path.read_bytes() for path in folder.glob("[!.]*")})
    assert saved[0] == saved[1]


def test_a_cycle_loses_its_weakest_link_whatever_their_order():
    links = [(0, 1, 0.4, "weak"), (0, 2, 0.9, "a"), (2, 1, 0.8, "b"), (0, 2, 0.5, "weak")]
    for table in map(reasoned_links, permutations(links)):
        kept = _past_hidden(table, np.zeros(3, int), [False] * 3)
        assert kept[["first", "second", "source"]].values.tolist() == [[0, 2, "a"], [1, 2, "b"]]


def test_a_scorer_that_names_no_columns_has_clashing_pairs_refused(model, monkeypatch):
    monkeypatch.setattr("corefweave.components.story.scorer.LEAST_LOGIT", -1000)
    texts = [f"Police arrested {name} in Ashby." for name in ("Ann Lee", "Ann Lee", "Greta Holmby")]
    story = Story(read(model, [Document(id=str(n), text=f"{t} {n}") for n, t in enumerate(texts)]))
    items = story.events(range(len(story.traits)))
    scorer = StoryScorer(part(read_arrays(NEWS / "story-fast.safetensors"), "event"))
    assert len(scorer(story, items).ends) == 3
    scorer.rounds = scorer.rounds._replace(first=scorer.rounds.first._replace(pairs=None))
    assert len(scorer(story, items).ends) == 1
