import json

import pytest
from made_up import described, id_of, linked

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


@pytest.mark.parametrize("place", [ANN, SHE, LEE, ["b", 14, 17]])
def test_detach_moves_that_mention_and_no_other(place):
    result = corrected({"detach": place})
    words = next(d.text for d in result.documents if d.id == place[0])[place[1] : place[2]]
    assert wordings(result) == [sorted(set(CHAIN) - {words})]


def test_an_articles_mentions_leave_together():
    texts = TEXTS | {"0": "[Lee] won.", "c": "[she] lost."}
    result = linked(texts, CHAIN, corrections=[{"detach": SHE, "whole_document": True}])
    assert wordings(result) == [["Ann Lee", "She"], ["Lee", "Lee", "she", "she"]]


def test_what_was_said_of_a_chain_stays_with_it_when_that_mention_leaves():
    result = corrected({"same": [BO, ANN]}, {"label": "Mayor", "mention": ANN}, {"detach": ANN})
    assert wordings(result) == [["Bo", "Lee", "She", "she"]]
    assert [len(chain.mentions) for chain in result.chains if chain.label == "Mayor"] == [4]
    moved = corrected({"detach": SHE}, {"same": [BO, SHE]})
    assert wordings(moved) == [["Ann Lee", "Lee", "she"], ["Bo", "She"]]


def test_a_type_is_corrected_for_the_whole_chain():
    resolve = described({"a": "[p Brennock] grew.", "b": "[p Brennock] fell."})
    (chain,) = resolve([{"type": "organization", "mention": ["b", 0, 8]}]).chains
    assert (chain.type, len(chain.mentions)) == ("organization", 2)


def test_each_new_correction_says_what_it_moved(tmp_path, caplog):
    caplog.set_level("INFO", "corefweave")
    corrected({"detach": SHE}, {"apart": [ANN, LEE]}, {"same": [BO, ANN]}).save(tmp_path)
    assert [message for message in caplog.messages if message.startswith("Correction")] == [
        "Correction 1: 'She' leaves its chain. Mentions moved: 1.",
        "Correction 2: 'Ann Lee' is apart from 'Lee'. Mentions moved: 2.",
        "Correction 3: 'Bo' joins 'Ann Lee'. Mentions moved: 1.",
    ]
    caplog.clear()
    linked(TEXTS, CHAIN, previous=tmp_path)
    assert not caplog.messages


def test_a_detachment_undoes_no_earlier_split_and_sees_an_earlier_join():
    split = corrected({"apart": [SHE, LEE]}, {"detach": LEE})
    assert wordings(split) == [["Ann Lee", "She"]]
    joined = corrected({"same": [BO, LEE]}, {"detach": ANN, "whole_document": True})
    assert wordings(joined) == [["Ann Lee", "Bo", "She"], ["Lee", "she"]]


def test_a_detachment_that_is_given_again_changes_nothing_unless_it_undoes_a_join(tmp_path):
    detach = {"detach": LEE}
    again = corrected(detach, {"label": "Bob Lee", "mention": LEE}, detach)
    assert [len(chain.mentions) for chain in again.chains if chain.label == "Bob Lee"] == [1]
    corrected(detach, {"same": [BO, LEE]}, detach).save(tmp_path)
    assert wordings(linked(TEXTS, CHAIN, previous=tmp_path)) == [["Ann Lee", "She", "she"]]


def test_a_corrected_lone_event_is_on_the_page_with_its_parties(model, tmp_path):
    text = "Rain fell. It was cold. Few came. Nobody sang. A clerk said that a dog barked at a cat."
    place = ["a", text.index("barked"), text.index(" at a cat")]
    model.resolve({"a": text}, corrections=[{"label": "The bark", "mention": place}]).save(tmp_path)
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert '"The bark"' in page and '"a dog"' in page
