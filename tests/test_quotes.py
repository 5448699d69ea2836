"""Who said what, and the other files that an analyst takes away."""

import csv
import json

import networkx as nx
import pytest
from made_up import described

from corefweave import CorefweaveError


def quotes(folder, text):
    described({"a": text}, date=["2024-05-03"])().save(folder)
    rows = list(csv.DictReader((folder / "quotes.csv").open(encoding="utf-8-sig", newline="")))
    stored = json.loads((folder / "documents.jsonl").read_text())["text"]
    assert all(stored[int(row["start"]) : int(row["end"])] == row["quote"] for row in rows)
    assert all((row["document"], row["date"]) == ("a", "2024-05-03") for row in rows)
    return [(row["speaker"], row["quote"]) for row in rows]


@pytest.mark.parametrize("marks", ['""', "“”", "‘’"])
def test_a_quotation_is_whole_over_its_sentences(tmp_path, marks):
    said = "We won't pay. The bank's terms are unfair,"
    text = f"{marks[0]}{said}{marks[1]} [r said] [p Ann Lee]."
    assert quotes(tmp_path, text) == [("Ann Lee", said)]


def test_a_quotation_runs_on_through_paragraphs_that_open_again(tmp_path):
    text = '[p Ann Lee] [r said]: "We will not pay.\n\n"The terms are unfair."\n\nIt rained.'
    assert quotes(tmp_path, text) == [("Ann Lee", 'We will not pay.\n\n"The terms are unfair.')]


def test_a_pronoun_speaks_for_its_chain_and_goes_on_speaking(tmp_path):
    text = (
        '[p Bo Tan] [r said] it was "a very fair deal". [p Ann Lee] sighed.\n\n'
        '"It is no such thing," [p she|Ann Lee] [r replied]. "Ask any of my staff."'
    )
    assert quotes(tmp_path, text) == [
        ("Bo Tan", "a very fair deal"),
        ("Ann Lee", "It is no such thing,"),
        ("Ann Lee", "Ask any of my staff."),
    ]


def test_the_clause_after_a_quotation_needs_no_known_verb_or_sentence(tmp_path):
    text = (
        '"[p Bo Tan] must go now!" [p Ann Lee] wrote.\n\n'
        '"I shall do no such thing," sighed [p Bo Tan], who had [r heard] [p Ann Lee].'
    )
    assert [speaker for speaker, _ in quotes(tmp_path, text)] == ["Ann Lee", "Bo Tan"]


@pytest.mark.parametrize(
    ("text", "speakers"),
    [
        ('"The talks have failed," [o Reuters] quoted [p Ann Lee] as saying.', ["Ann Lee"]),
        ('"I have had enough," she told [p Bo Tan].', []),
        ('[p Bo Tan] never [r said] "I will cut all taxes".', []),
        ('[p Bo Tan] [r said]: "I will cut all taxes.', ["Bo Tan"]),
    ],
)
def test_a_listener_a_relayer_and_one_who_did_not_say_it_are_no_speakers(tmp_path, text, speakers):
    assert [speaker for speaker, _ in quotes(tmp_path, text)] == speakers


def test_a_term_a_title_and_words_of_nobody_are_no_rows(tmp_path):
    text = (
        '[p Ann Lee] [r said] that the "wall" stands.\n\nIt rained.\n\n'
        '[p Ann Lee] [r praised] "The Long Dry Summer".\n\n'
        '"Nobody knows who I am," [p he] [r said].'
    )
    assert quotes(tmp_path, text) == []


def test_each_turn_of_a_transcript_is_a_row_but_a_caption_is_none(tmp_path):
    text = (
        '[p ANN LEE]: I began in 2010.\n\nIt was "a very hard year".\n\n[p BO TAN]: And I joined.'
    )
    assert quotes(tmp_path / "turns", text) == [
        ("ANN LEE", 'I began in 2010.\n\nIt was "a very hard year".'),
        ("BO TAN", "And I joined."),
    ]
    assert quotes(tmp_path / "caption", "[p Ann Lee]: a life in pictures\n\nShe was born.") == []


def test_a_users_own_quotes_file_is_not_overwritten(tmp_path):
    result = described({"a": "[p Ann Lee] left."})()
    result.save(tmp_path)
    (tmp_path / "quotes.csv").write_text("mine")
    with pytest.raises(CorefweaveError, match="would be overwritten"):
        result.save(tmp_path)


def test_the_graph_says_who_did_what_to_whom_and_where_it_says_so(tmp_path):
    texts = {
        "a": "[p Ann Lee] [e sued] [o Norvik] in [l Oslo], near [x a pier].",
        "b": "[p Ann Lee] [e sued] [o Norvik] over [x a pier].",
    }
    described(texts)().save(tmp_path, graphml=True)
    graph = nx.read_graphml(tmp_path / "chains.graphml")
    labels = {n: "sued" if d["kind"] == "event" else d["label"] for n, d in graph.nodes.items()}
    edges = {(labels[a], labels[b], d["relation"]): d for a, b, d in graph.edges(data=True)}
    together = [key for key in edges if key[2] == "same sentence"]
    assert graph.is_directed()
    assert [(sorted(key[:2]), edges[key]["weight"]) for key in together] == [
        (["Ann Lee", "Norvik"], 2)
    ]
    assert edges.keys() - together == {
        ("Ann Lee", "sued", "agent"),
        ("sued", "Norvik", "patient"),
        ("sued", "Oslo", "place"),
    }
    place = edges["sued", "Oslo", "place"]
    assert (place["document"], place["sentence"]) == (
        "a",
        "Ann Lee sued Norvik in Oslo, near a pier.",
    )


def test_each_replacement_can_be_followed_in_both_texts(tmp_path):
    result = described({"a": "[p Ann Lee] came. [p She|Ann Lee] sat, and [p she|Ann Lee] left."})()
    result.save(tmp_path, resolved_text=True)
    row, original = json.loads((tmp_path / "resolved.jsonl").read_text()), result.documents[0].text
    assert [
        (
            original[r["original_start"] : r["original_end"]],
            row["text"][r["start"] : r["end"]],
            r["chain"],
        )
        for r in row["replacements"]
    ] == [(pronoun, "Ann Lee", result.chains[0].id) for pronoun in ("She", "she")]
