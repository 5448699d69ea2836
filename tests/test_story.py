from datetime import date

import numpy as np
import pytest
import torch

from corefweave import Document, Mention
from corefweave.components.linking.features import Features
from corefweave.components.linking.network import PairNetwork
from corefweave.components.linking.scorer import Round
from corefweave.components.links import reasoned_links
from corefweave.components.state import State
from corefweave.components.story.calibration import calibrated, fit_calibration
from corefweave.components.story.clustering import cluster
from corefweave.components.story.facts import Facts
from corefweave.components.story.scorer import Scores
from corefweave.results.confidence import chain_confidences
from corefweave.text.lang import ENGLISH
from corefweave.text.times import When
from corefweave.workflow.configuring import load_config


def facts(**sets):
    return Facts(**{name: frozenset(values) for name, values in sets.items()})


def merges(known, pairs, threshold=0.3):
    scores = Scores(np.array([pair[:2] for pair in pairs]), np.array([pair[2] for pair in pairs]))
    return list(cluster(known, range(len(known)), scores, [True] * len(pairs), threshold))


def test_a_chain_cannot_drift_from_one_actor_to_another():
    pairs = [(0, 1, 0.9), (1, 2, 0.8)]
    assert merges([facts()] * 3, pairs) == [(0, 1, 0.9), (1, 2, 0.4)]
    assert merges([facts(actors=[1]), facts(), facts(actors=[2])], pairs) == [(0, 1, 0.9)]


@pytest.mark.parametrize(
    ("one", "other", "conflict"),
    [
        (facts(actors=[1], involved=[1, 2]), facts(actors=[2], involved=[1, 2]), None),
        (facts(places=[1], known_places=[1]), facts(places=[2], known_places=[2]), "places"),
        (facts(places=[1], known_places=[1, 2]), facts(places=[2], known_places=[2]), None),
        (facts(moods=["asserted"]), facts(moods=["negated"]), "moods"),
        (facts(told_by=[date(2020, 3, 1)]), facts(times=[When(2020, 3, 9)]), "told_by"),
        (facts(told_by=[date(2020, 3, 1)]), facts(times=[When(2020, 3)]), None),
        (facts(bodies=[1], company=[1]), facts(bodies=[2], company=[2]), "bodies"),
        (facts(bodies=[1], company=[1, 2]), facts(bodies=[2], company=[2]), None),
        (facts(opponents=[1], involved=[1]), facts(opponents=[2], involved=[2]), "opponents"),
        (facts(opponents=[1], involved=[1, 2]), facts(opponents=[2], involved=[1, 2]), None),
        (facts(scores=[(2, 0)]), facts(scores=[(3, 1)]), "scores"),
        (facts(titles=["dubai"]), facts(titles=["european", "indoor"]), "titles"),
        (facts(times=[When(2011)]), facts(times=[When(2018, 10)]), "times"),
        (facts(times=[When(weekday=6)]), facts(times=[When(weekday=0)]), None),
        (facts(times=[When(weekday=4)]), facts(times=[When(weekday=0)]), "times"),
    ],
)
def test_conflicts(one, other, conflict):
    assert one.conflict(other) == other.conflict(one) == conflict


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
    mentions = [Mention(start=n, end=n + 1, kind="event") for n in range(0, 8, 2)]
    state = State.start([Document(id="d", text="a b c d", mentions=mentions)], ENGLISH)

    def confidence(*scores):
        links = reasoned_links((n, n + 1, score, "event") for n, score in enumerate(scores))
        return chain_confidences(state.add(links, mentions={"chain_type": [""] * 4}), "xxxx")["x"]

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
