import textwrap
from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corefweave import Document, Mention
from corefweave.text.collection import MAX_SENTENCE_WORDS, Collection
from corefweave.text.lang import ENGLISH, language
from corefweave.text.words import render

SENTENCES = [
    "Dr. Ames didn't see the U.S. team's 3.5 percent rise.",
    '"It cost $1,200 (or more)," the 40-year-old said.',
    "Was it worth it?",
    'She said: "Nobody knows."',
    "Talks resume on Jan. 5 in Oslo.",
]
TOKENISED = """Dr . Ames did n't see the U . S . team 's 3 . 5 percent rise .
`` It cost $ 1 , 200 ( or more ) , '' the 40 - year - old said .
Was it worth it ?
She said : “ Nobody knows . ”
Talks resume on Jan . 5 in Oslo ."""
NATURAL = " ".join(SENTENCES)


def sentences_of(text, **keys):
    return [render(s.words)[0] for s in Collection([Document(id="d", text=text, **keys)]).sentences]


@pytest.mark.parametrize(
    "text",
    [
        NATURAL,
        TOKENISED,
        *(textwrap.fill(NATURAL, width) for width in (40, 59, 72)),
        textwrap.fill(NATURAL, 45).replace("\n", "\r\n"),
    ],
)
def test_spacing_does_not_change_what_the_encoder_reads(text):
    assert sentences_of(text) == SENTENCES


def test_a_headline_is_a_sentence():
    assert sentences_of(f"Dam bursts\n{NATURAL}") == ["Dam bursts", *SENTENCES]


def test_one_long_line_does_not_hide_the_wrapping():
    text = f"{'x' * 60} {'y' * 60} {'z' * 60}\n\n{textwrap.fill(NATURAL, 45)}"
    assert sentences_of(text)[1:] == SENTENCES


def test_a_long_headline_is_not_taken_for_a_wrapped_line():
    headline = "Harlow dam bursts after a week of heavy rain in the hills"
    assert sentences_of(f"{headline}\nNobody was hurt.") == [headline, "Nobody was hurt."]


@pytest.mark.parametrize(
    "sentences", [["They said no.", "Police came."], ["She left the U.S.", "The trip was long."]]
)
def test_sentences_that_end_like_abbreviations(sentences):
    assert sentences_of(" ".join(sentences)) == sentences


def test_no_boundary_falls_inside_a_mention():
    mention = Mention(start=0, end=14, kind="entity")
    assert sentences_of("Yahoo! Finance fell.", mentions=[mention]) == ["Yahoo! Finance fell."]


@pytest.mark.parametrize("text", ["word " * 1000, "w" * 20_000])
def test_endless_text_is_cut_into_bounded_pieces(text):
    sentences = Collection([Document(id="d", text=text)]).sentences
    assert max(len("".join(s.words)) for s in sentences) <= 64 * MAX_SENTENCE_WORDS
    assert "".join(word for s in sentences for word in s.words) == text.replace(" ", "")


@given(st.text(" \n.\"'aB1é😀\u0301", min_size=1, max_size=40), st.data())
def test_any_mention_of_any_text_has_words(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    mentions = [Mention(start=start, end=end, kind="event")] if text[start:end].strip() else []
    collection = Collection([Document(id="d", text=text, mentions=mentions)])
    assert [bool(collection.mention_words(mention)) for mention in collection.mentions] == [
        True
    ] * len(mentions)


@pytest.mark.parametrize(
    ("phrase", "head"),
    [
        ("leaders of the sect", "leader"),
        ("Checked into", "check"),
        ("he", "he"),
        ("Warren Jeffs", "jeffs"),
    ],
)
def test_head_lemmas(phrase, head):
    assert ENGLISH.lemma(phrase.split()[ENGLISH.head_index(phrase.split())]) == head


@pytest.mark.parametrize(
    "text",
    [
        "It fell. 😀 She ran.",
        "It fell!👍🏽She ran.",
        "It fell 😀 She ran.",
        "<b>It fell.</b> She ran.",
        'It fell. <a href="x.html">She ran.</a>',
        "<h1>It fell</h1><p>She ran.</p>",
    ],
)
def test_a_sentence_may_end_before_a_tag_or_an_emoji(text):
    first, second = Collection([Document(id="d", text=text)]).sentences
    assert ("fell" in first.words, second.words[0]) == (True, "She")


@pytest.mark.parametrize("code", ["en", "ru"])
def test_decomposed_letters_give_the_same_words(code):
    text = "Андрей Ёлкин и Renée ушли. Йошкар-Ола спит."
    one, other = (
        [
            s.words
            for s in Collection(
                [Document(id="d", text=normalize(form, text))], language(code)
            ).sentences
        ]
        for form in ("NFC", "NFD")
    )
    assert one == other and len(one) == 2
