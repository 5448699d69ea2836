import json

import pytest

from corefweave import CorefweaveError, Document, Mention, score
from corefweave.scoring.metrics import score_chains
from corefweave.scoring.protocol import score_conll


def chains(*groups):
    return {mention: group for group in groups for mention in group}


def document(labels, **keys):
    """One letter per mention, naming its chain; a dot is no mention."""
    mentions = [
        Mention(start=place, end=place + 1, kind="event", chain=label)
        for place, label in enumerate(labels)
        if label != "."
    ]
    return Document(**{"id": "d", "text": "x" * len(labels), "mentions": mentions, **keys})


def test_every_case_of_the_reference_scorer(corpora):
    cases = json.loads((corpora / "scorer-cases/expected.json").read_text())
    assert len(cases) == 36
    for case in cases:
        files = [corpora / "scorer-cases/DataFiles" / case[side] for side in ("key", "response")]
        scores = score_conll(*files, kind="entity")["entity"]
        for ours, theirs in (("muc", "muc"), ("b3", "bcub"), ("ceafe", "ceafe")):
            expected = {name: 100 * value for name, value in case[theirs].items()}
            assert scores[ours] == pytest.approx(expected, abs=1e-4), case["response"]


def test_metrics_worked_by_hand():
    scores = score_chains(chains("abc", "defg"), chains("ab", "cd", "fghi"))
    expected = {
        "muc": (2 / 5, 2 / 5),
        "b3": (35 / 84, 1 / 2),
        "ceafe": (13 / 20, 13 / 30),
        "lea": (5 / 21, 1 / 3),
    }
    for metric, (recall, precision) in expected.items():
        assert scores[metric]["recall"] == pytest.approx(100 * recall)
        assert scores[metric]["precision"] == pytest.approx(100 * precision)
    assert scores["conll"] == pytest.approx(100 * (2 / 5 + 5 / 11 + 13 / 25) / 3)


def test_lea_finds_a_singleton_only_as_a_singleton():
    assert score_chains(chains("a", "bc"), chains("a", "b", "c"))["lea"]["recall"] == pytest.approx(
        100 / 3
    )
    assert score_chains(chains("a", "b"), chains("ab"))["lea"]["recall"] == 0


def test_rucoco_lea_worked_by_hand():
    def side(labels, includes):
        mentions = [m.model_copy(update={"kind": "entity"}) for m in document(labels).mentions]
        return [document(labels, mentions=mentions, includes=includes)]

    # Gold weighs 2 for a, 2 for w and 3 for w's parts, of which the response has a's two.
    report = score(side("aabww", {"w": ["a", "b"]}), side("aa.ww", {"w": ["a"]}))["entity"]
    assert report["rucoco_lea"]["recall"] == pytest.approx(100 * 6 / 7)
    assert report["rucoco_lea"]["precision"] == 100
    assert report["rucoco_lea_no_split"]["f1"] == 100


def test_an_empty_response_scores_zero():
    assert score_chains(chains("ab"), {})["conll"] == 0


def test_drop_removes_singletons_from_both_sides():
    gold, predicted = [document("aab.")], [document("xx.y")]
    assert score(gold, predicted)["event"]["b3"]["f1"] == pytest.approx(200 / 3)
    report = score(gold, predicted, singletons="drop")
    assert report["event"]["conll"] == 100
    assert report["protocol"]["singletons"] == "drop"
    assert report["protocol"]["mentions"] == "predicted"
    assert "entity" not in report


def test_only_annotated_spans_count():
    report = score([document("aa..", annotated=[(0, 2)])], [document("xxxx")])
    assert report["event"]["conll"] == 100
    assert report["protocol"]["region"] == "annotated spans"


def test_chains_run_across_documents():
    gold = [document("a"), document("a", id="e")]
    assert score(gold, [document("x"), document("y", id="e")])["event"]["b3"]["recall"] == 50


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ([document("aa", id="other")], "only on the gold side"),
        ([document("aaa")], "text of document 'd' differs"),
        ([document("aa"), document("aa")], "2 documents have the id 'd'"),
        ([document([None, "a"])], "has no chain"),
    ],
)
def test_sides_that_cannot_be_compared_are_refused(predicted, message):
    with pytest.raises(CorefweaveError, match=message):
        score([document("aa")], predicted)


@pytest.mark.parametrize(
    ("body", "message"), [("a (1\nb -", "never closed"), ("a -\nb 1)", "closes unopened")]
)
def test_unbalanced_conll_is_refused(tmp_path, body, message):
    path = tmp_path / "key.conll"
    path.write_text(f"#begin document (d); part 000\n{body}\n#end document\n")
    with pytest.raises(CorefweaveError, match=message):
        score_conll(path, path, kind="entity")
