"""Events with names, in articles that are each a story of their own."""

import re
from datetime import date, timedelta

import pytest

from corefweave import Document, Mention, load
from corefweave.components.base import Runtime
from corefweave.components.event_names.component import EventNameLinker
from corefweave.components.links import ReasonedLink
from corefweave.components.state import State
from corefweave.components.story.linker import with_one_name_each
from corefweave.text.lang import ENGLISH

TEXTS = [
    "Bread has cost more since {}, bakers said.",
    "A new film by Marta Quill is about {}. It opens in spring.",
    "Two nurses wrote a book on {}, and sold it to a hospital.",
    "Shipping firms lost money because of {}, a bank said.",
]


@pytest.fixture(scope="module")
def model():
    return load()


def articles(wordings, days_apart):
    for number, wording in enumerate(wordings):
        text = TEXTS[number % len(TEXTS)].format(wording)
        found = re.search(r"(earth)?quake|election|votes?|shooting|attack", text)
        trigger = Mention(start=found.start(), end=found.end(), kind="event")
        day = date(2020, 1, 1) + timedelta(number * days_apart)
        yield Document(id=str(number), text=text, mentions=[trigger], date=str(day))


def named(model, wordings, days_apart=5, stories=99):
    """For each name, the articles that have it."""
    state, runtime = State.start(articles(wordings, days_apart), ENGLISH), Runtime([], None)
    state = model._pipeline.run(state, runtime, ["head_ranker_with_events", "stories", "names"])
    state = state.add(documents={"subtopic": [n % stories for n in range(len(wordings))]})
    state, found = EventNameLinker(None, "fast")(state, runtime), {}
    names = state.mention_attributes["named"]
    for mention, name, chain in zip(state.collection.mentions, names, state.chains(), strict=True):
        if mention.kind == "event" and name >= 0:
            found.setdefault(chain, []).append(int(state.collection.documents[mention.document].id))
    return sorted(map(sorted, found.values()))


def test_a_wording_that_three_stories_take_as_known_is_a_name(model):
    wordings = ["the Chile earthquake"] * 3 + ["Chile's earthquake", "the Peru earthquake"]
    assert named(model, wordings) == [[0, 1, 2, 3]]
    assert named(model, wordings, stories=2) == []


@pytest.mark.parametrize(
    "other",
    [
        "a Senate vote",
        "the last Senate vote",
        "the first Senate vote",
        "Senate votes",
        "the Senate vote on Monday",
    ],
)
def test_a_wording_that_fits_several_events_is_none(model, other):
    assert named(model, ["the Senate vote"] * 3) == [[0, 1, 2]]
    assert named(model, ["the Senate vote"] * 3 + [other]) == []


@pytest.mark.parametrize(
    "wordings",
    [
        ["the Monday shooting"] * 3,
        [f"the Iranian attack on {place}" for place in ("Israel", "Iraq", "Saudi Arabia")],
        [f"the Ashby election in {year}" for year in (2012, 2016, 2020)],
        [
            f"the 2016 election, and {places}"
            for places in ("Accra in Ghana", "Manila in the Philippines", "Reykjavik in Iceland")
        ],
    ],
)
def test_a_day_a_place_or_a_year_alone_names_no_event(model, wordings):
    assert named(model, wordings) == []


def test_a_mention_that_is_dated_to_another_year_is_left_out(model):
    wordings = ["the 2010 Chile earthquake"] * 3 + ["the Chile earthquake"] * 5
    assert named(model, [*wordings, "the Chile earthquake of 1960"]) == [list(range(8))]


def test_after_a_long_silence_only_a_year_says_which_edition_is_meant(model):
    assert named(model, ["the Ashby election"] * 3, days_apart=365) == []
    wordings = ["the 2016 election"] * 3 + ["the 2018 election"] * 3
    assert named(model, wordings, days_apart=365) == [[0, 1, 2], [3, 4, 5]]


def test_a_fuller_name_joins_the_short_one_unless_it_has_a_rival(model):
    short, full = ["the Chile earthquake"] * 3, ["the 2010 Chile earthquake"] * 3
    assert named(model, short + full) == [[0, 1, 2, 3, 4, 5]]
    rival = ["the 1960 Chile earthquake"] * 3
    assert named(model, short + full + rival) == [[3, 4, 5], [6, 7, 8]]


def test_a_synonym_for_its_noun_is_the_same_name(model):
    wordings = [f"the Chile {noun}" for noun in ("earthquake", "quake", "election") for _ in "abc"]
    assert named(model, wordings) == [[0, 1, 2, 3, 4, 5], [6, 7, 8]]


def test_no_chain_joins_two_named_ones():
    links = [ReasonedLink(*link, "event") for link in [(0, 1, 0.6), (1, 2, 0.7), (2, 3, 0.9)]]
    kept = with_one_name_each(links, chains=[-1, 5, 6, -2])
    assert sorted(link[:2] for link in kept) == [(1, 2), (2, 3)]


def test_the_default_model_has_one_chain_for_each_named_event(model):
    wordings = ["the 2016 election"] * 4 + ["the 2018 election"] * 4
    raw = [article.model_copy(update={"mentions": None}) for article in articles(wordings, 30)]
    events = (chain for chain in model.resolve(raw).chains if chain.kind == "event")
    assert {
        chain.label: chain.documents for chain in events if "election" in chain.mentions[0].text
    } == {
        "the 2016 election": tuple("0123"),
        "the 2018 election": tuple("4567"),
    }
