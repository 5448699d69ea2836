"""An event's label, parties and day."""

import pytest
from made_up import described

FILLER = "in a long and bitter dispute that has kept the lawyers of both sides busy for many years"


def event(*texts, **columns):
    result = described({str(number): text for number, text in enumerate(texts)}, **columns)()
    labels = {chain.id: chain.label for chain in result.chains}
    return next(chain for chain in result.chains if chain.kind == "event"), labels


def test_the_label_is_copied_from_the_headline_that_names_the_parties():
    found, labels = event(
        "It rained.\n\nThen [p she|Ann Lee] [e sued] [o it|Norvik] again.",
        "[p Ann Lee] [e sues|sued]  [o Norvik]\n\nIt rained.",
    )
    assert (found.label, found.evidence) == ("Ann Lee sues  Norvik",) * 2
    assert [[labels[n] for n in side] for side in (found.agents, found.patients)] == [
        ["Ann Lee"],
        ["Norvik"],
    ]


def test_a_long_sentence_gives_its_clause():
    found, _ = event(f"Late in the day, [p Ann Lee] [e sued] [o Norvik] {FILLER}.")
    assert found.label == "Ann Lee sued Norvik"
    assert found.evidence == f"Late in the day, Ann Lee sued Norvik {FILLER}."


@pytest.mark.parametrize(
    ("text", "when", "is_inferred"),
    [
        ("[p Ann Lee] [e resigned].", "2024-05-03", True),
        ("[p Ann Lee] [e resigned] [t yesterday].", "2024-05-02", False),
        ("[p Ann Lee] [e resigned] [t long ago].", None, False),
        ("It rained. It snowed. It thawed. It froze. [p Ann Lee] [e resigned].", None, False),
    ],
)
def test_news_without_a_day_has_its_articles(text, when, is_inferred):
    found, _ = event(text, date=["2024-05-03"])
    assert (found.when, found.is_when_inferred) == (when, is_inferred)
