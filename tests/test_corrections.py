import json

import pytest
from made_up import id_of, linked

from corefweave import CorefweaveError

TEXTS = {"a": "[Ann_Lee] met [Bo]. [She] {left} with Cy.", "b": "[Lee] {left}, and [she] ran."}
ANN, BO, SHE, LEE = ["a", 0, 7], ["a", 12, 14], ["a", 16, 19], ["b", 0, 3]
CHAIN = ["Ann Lee", "She", "Lee", "she"]


def wordings(result):
    return sorted(sorted(m.text for m in c.mentions) for c in result.chains if c.mentions[1:])


def corrected(*corrections, **options):
    return linked(TEXTS, CHAIN, corrections=corrections, **options)


def test_apart_cuts_the_weakest_link_between_and_same_joins_whole_chains():
    assert wordings(corrected({"apart": [ANN, LEE]})) == [["Ann Lee", "She"], ["Lee", "she"]]
    assert wordings(corrected({"same": [BO, LEE]})) == [["Ann Lee", "Bo", "Lee", "She", "she"]]
    moved = corrected({"same": [BO, LEE]}, {"apart": [BO, ANN]})
    assert wordings(moved) == [["Ann Lee", "She"], ["Bo", "Lee", "she"]]


@pytest.mark.parametrize(
    ("span", "words"),
    [([4, 7], "Ann Lee"), ([0, 13], "Ann Lee"), ([2, 14], "Bo"), ([30, 32], "Cy")],
)
def test_a_span_means_the_mention_that_ends_with_it_or_overlaps_most_or_a_new_one(span, words):
    result = linked(TEXTS, corrections=[{"same": [["a", *span], LEE]}])
    assert wordings(result) == [sorted([words, "Lee"])]


def test_corrections_are_kept_and_outlive_added_articles(tmp_path):
    corrected({"apart": [ANN, LEE]}, {"label": "The other Lee", "mention": LEE}).save(tmp_path)
    later = linked(TEXTS | {"0": "[Lee] won."}, CHAIN, previous=tmp_path)
    assert id_of(later, "Ann Lee") != id_of(later, "she")
    assert {c.label for c in later.chains if c.id == id_of(later, "she")} == {"The other Lee"}


def test_a_contradiction_is_named_and_the_later_wins(caplog):
    result = corrected({"same": [ANN, BO]}, {"same": [BO, SHE]}, {"apart": [ANN, SHE]})
    assert "Correction 1 contradicts Correction 3" in caplog.text
    assert id_of(result, "Ann Lee") != id_of(result, "She") == id_of(result, "Bo")


@pytest.mark.parametrize(
    ("texts", "reason"),
    [
        ({"b": TEXTS["b"]}, "there is no document 'a'"),
        (TEXTS | {"a": "[Cy]."}, "'a' has no words at 0-7"),
        (TEXTS | {"a": TEXTS["a"].replace("Bo", "Di")}, "'a' now has 'Di' at 12-14, not 'Bo'"),
    ],
)
def test_one_that_no_longer_matches_is_named_and_still_kept(tmp_path, caplog, texts, reason):
    corrected({"same": [ANN, BO]}).save(tmp_path)
    result = linked(texts, previous=tmp_path)
    assert f"corrections.jsonl, line 1 is not applied: {reason}" in caplog.text
    assert wordings(result) == []
    result.save(tmp_path, replace=True)
    assert json.loads((tmp_path / "corrections.jsonl").read_text())["same"] == [ANN, BO]


def test_an_event_is_not_joined_to_an_entity(caplog):
    assert wordings(linked(TEXTS, corrections=[{"same": [ANN, ["a", 20, 24]]}])) == []
    assert "joins an event and an entity" in caplog.text


@pytest.mark.parametrize(
    "line", ['{"same": [["a", 0, 7]]}', '{"label": "x"}', "{}", "[1", '{"sme": 1}']
)
def test_a_malformed_line_is_refused_by_its_number(tmp_path, line):
    (tmp_path / "fix.jsonl").write_text(f"\ufeff\r\n{line}\r\n")
    with pytest.raises(CorefweaveError, match=r"fix\.jsonl, line 2"):
        linked(TEXTS, corrections=tmp_path / "fix.jsonl")


def test_the_default_model_types_and_labels_a_new_mention(model):
    text = "Ann Lee resigned, reluctantly. She left."
    fix = {"same": [["0", 0, 7], ["0", 18, 29]]}
    (chain,) = (c for c in model.resolve([text], corrections=[fix]).chains if c.label == "Ann Lee")
    assert ([m.text for m in chain.mentions], chain.type) == (
        ["Ann Lee", "reluctantly", "She"],
        "person",
    )
