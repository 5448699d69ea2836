"""`show` reads a saved result in pieces."""

import pytest
from made_up import described

from corefweave.results import mention_pieces
from corefweave.results.questions import overview, search
from corefweave.results.saved import SavedResult


def article(n):
    return (
        f"[p the minister] [e sued|suit {n % 4}] [o Norvik{n % 3}] in [l Oslo] over [x Gas]. "
        f"[p Ann Lee{n % 5}] [r said|said {n}] that [p Bo{n} Lee] knew."
    )


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    result = described({f"d{n}": article(n) for n in range(30)}, type=["news"] * 30)()
    result.save(folder := tmp_path_factory.mktemp("pile"))
    return SavedResult(folder)


@pytest.mark.parametrize("rows", [1, 7, 30])
def test_the_answers_do_not_depend_on_the_size_of_the_pieces(saved, rows, monkeypatch):
    def answers():
        return [overview(saved, 1), overview(saved, 8), search(saved, "lee", 7)]

    whole = answers()
    assert [person["label"][:2] for person in whole[1]["people"]] == [*["An"] * 5, "th", "Bo", "Bo"]
    assert (whole[2]["matches"], whole[2]["chains"][0]["type"]) == (65, "person")
    monkeypatch.setattr(mention_pieces, "ROWS_AT_ONCE", rows)
    assert answers() == whole


@pytest.mark.parametrize(
    ("text", "people"),
    [("[p Ann] [e left].", ["Ann"]), ("It [e left] [t today].", []), ("No.", [])],
)
def test_a_result_with_little_or_nothing_in_it(text, people, tmp_path):
    described({"a": text})().save(tmp_path)
    listing, found = overview(SavedResult(tmp_path), 3), search(SavedResult(tmp_path), "ann", 3)
    assert [person["label"] for person in listing.get("people", [])] == people
    assert (listing["documents"], listing["events"]) == (1, [])
    assert [chain["label"] for chain in found["chains"] if chain["kind"] == "entity"] == people


def test_the_overview_stops_at_the_last_chain_that_it_lists(saved, monkeypatch):
    batches, read = mention_pieces._batches, []
    monkeypatch.setattr(mention_pieces, "ROWS_AT_ONCE", 10)
    monkeypatch.setattr(
        mention_pieces, "_batches", lambda *a, **k: (read.append(b) or b for b in batches(*a, **k))
    )
    overview(saved, 1)
    assert sum(map(len, read)) < 8 * 30
    assert "sentence" not in read[0]
