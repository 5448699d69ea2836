"""Boilerplate and other languages stay out of the chains, and nothing else does."""

import html
import re
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from helpers import resolve, stored, write

from corefweave import Document
from corefweave.corpora.loading import load as load_corpus
from corefweave.documents import as_documents
from corefweave.text.collection import Collection, unread_spans
from corefweave.text.identifying import other_language
from corefweave.text.lang import ENGLISH, LANGUAGES
from corefweave.text.screening import screened

FOOTER = (
    "The Harbour Gazette is published by Corvin Media Group in Eastmere. Sign up for our morning "
    "newsletter to get headlines delivered to your inbox. Readers may write to editor Paula Strand "
    "with tips or complaints. All rights are reserved, and no part may be reproduced without "
    "written permission from Corvin Media Group."
)
SHORT = [
    "A ferry sank near Port Aldwick on Friday, and rescuers saved its captain.",
    "Norvik Bank bought its rival Tessel, and will close forty branches.",
    "Greta Holmby won the marathon in Ashby after a late sprint.",
    "Farmers in Valmora blame the drought for a poor olive harvest.",
    "A court fined Colin Drayforth for dumping paint into a river.",
]
FOREIGN = {
    "fr": "Elle a ouvert le nouveau pont lundi, et les habitants sont venus nombreux.",
    "de": "Die Brücke sei sicher, sagte die Bürgermeisterin, und niemand müsse sich sorgen.",
    "nl": "Hij was in Den Haag, want er is in de kamer over de begroting gesproken.",
    "hi": "महापौर ने सोमवार को नए पुल का उद्घाटन किया।",
    "es": "El ayuntamiento cerró el puente porque las lluvias dañaron sus pilares.",
    "ru": "Плотина у села Ольховка рухнула в среду.",
    "zh": "市长周一为新桥揭幕，许多居民前来观看。",
}


def unread(texts):
    documents = sorted(screened(Collection(as_documents(texts))), key=lambda d: int(d.id))
    return [[d.text[start:end] for start, end, _ in unread_spans(d)] for d in documents]


def outline(result):
    return (
        sorted((story.documents, story.duplicates) for story in result.stories),
        sorted((c.label, c.documents, len(c.mentions), c.is_minor) for c in result.chains),
    )


@pytest.mark.parametrize("form", ["{}\n\n" + FOOTER, "{} " + FOOTER, "Advertisement\n\n{}"])
def test_a_footer_changes_no_story_or_chain(model, stories, form):
    texts = [*SHORT, *(story.text for story in stories)]
    with_footer = [form.format(text) for text in texts]
    result = model.resolve(with_footer)
    assert outline(result) == outline(model.resolve(texts))
    assert [document.text for document in result.documents] == with_footer
    assert not any(document.model_extra for document in result.documents)


def test_a_footer_is_found_under_one_story_and_under_wire_copies(stories):
    assert unread([f"{story.text}\n{FOOTER}" for story in stories[:3]]) == [[FOOTER]] * 3
    wire = [f"{headline}\n\n{stories[0].text}" for headline in ("Flood", "Alarm", "Chaos", "Mud")]
    found = unread([f"{text}\n\n{FOOTER}" for text in (*wire[:3], *SHORT)] + wire[3:])
    assert found == [[FOOTER]] * 8 + [[]]


@pytest.mark.parametrize(
    ("form", "aside"),
    [
        ("{} {}", "Copyright 2024 The Harbour Gazette. All rights reserved."),
        ("{}\n{}", 'Listen to "The Harbour Gazette Morning Show" wherever you get podcasts.'),
        ("{}\n{}", f"{FOOTER} To stop these emails click 'Unsubscribe.'"),
        ("{1}\n{0}", FOOTER),
        ("{}\n{}", "All rights reserved. This material may not be published or redistributed."),
        ("{}\n{}", f'"We cannot do it without you," says our editor. {FOOTER}'),
    ],
)
def test_footers_and_headers_of_many_kinds_are_found(form, aside):
    assert unread([form.format(text, aside) for text in SHORT]) == [[aside]] * 5


def test_a_footer_in_the_past_tense_is_found_among_enough_articles(stories):
    about = "Edith Marsh founded the Gazette in 1887. Corvin Media acquired it in 2004."
    texts = [*SHORT, *(story.text for story in stories[::5])]
    with_footer = [f"{text}\n\n{about}\n\nStory number {n}" for n, text in enumerate(texts)]
    assert unread(with_footer) == [[about]] * len(texts)


def test_a_wire_story_under_each_papers_teaser_is_read():
    wire = (
        "The central bank is raising interest rates by half a point. The move is the third this "
        "year and takes the rate to five percent. Economists expect mortgage costs to rise sharply."
    )
    teasers = [
        "Borrowers face yet another squeeze as lenders pass on the pain.",
        "What the latest decision means for you and your family budget.",
        "Savers cheer while homeowners brace for a long and hard winter.",
    ]
    assert not any(unread([f"{teaser}\n\n{wire}" for teaser in teasers]))


def test_a_short_wire_story_is_not_taken_for_the_header_of_each_papers_footer():
    wire = "Prime Minister Ines Calder resigned on Tuesday after losing a vote of confidence."
    footers = [f"{sentence}." for sentence in FOOTER.split(". ")[:3]]
    assert not any(unread([wire, *(f"{wire}\n\n{footer}" for footer in footers)]))


def test_a_wire_story_is_no_boilerplate(model, stories):
    wire = stories[0].text
    for printed in ([f"{wire} {own}" for own in SHORT], [f"Paper {n}\n\n{wire}" for n in "ABC"]):
        assert not any(unread([*printed, *SHORT]))
    assert len(model.resolve(printed).stories[0].duplicates) == 2


@pytest.mark.parametrize(
    "sentence",
    [
        '"We will never give up, whatever it may cost us," said Ines Calder.',
        "‘We will never give up, whatever it may cost us in the end.’",
        "He left.",
        "Hurricane Delia struck Florida on 3 October, killing 41 people.",
    ],
)
def test_a_much_quoted_or_common_sentence_is_no_boilerplate(sentence):
    assert not any(unread([f"{text} {sentence}" for text in SHORT]))
    if len(sentence) > 10:  # on a line of its own, "He left." is as "Read more." would be
        assert not any(unread([f"{text}\n\n{sentence}" for text in SHORT]))


def test_headlines_inside_a_sentence_go_and_the_name_before_them_stays(stories):
    pop_up = (
        "Senators balk at lengthy budget trial Rival unveils sweeping housing plan Voters doubt "
        "economic promises Governor signs contested water bill MORE"
    )
    ends = "spoke of it.", "was not there.", "had warned of that.", "declined to comment."
    texts = [
        f"{s.text} Mayor Ann Lee {pop_up} {end}" for s, end in zip(stories[::3], ends, strict=False)
    ]
    assert unread([*texts, "Mayor Ann Lee resigned."]) == [[pop_up]] * 4 + [[]]


def test_pop_ups_go_even_if_no_two_are_alike():
    cards = [
        "Ann Marie LeeBudget talks stall Why is rent so high? Five lessons MORE",
        "Ann LeeMayor backs tram plan Rivals cry foul MORE",
        "Ann Marie Lee2025 race narrows MORE",
    ]
    texts = [
        f"{own} Mayor Ann Lee {card} said so." for own, card in zip(SHORT, cards, strict=False)
    ]
    assert unread(texts) == [[card] for card in cards]
    assert not any(unread([f"{own} Pay by Pal or PayPal, as you like." for own in SHORT[:2]]))


def test_the_first_line_of_a_wrapped_paragraph_is_no_header():
    assert not any(
        unread([f"NEWS {n}\n\nChancellor Ines\nCalder spoke. {own}" for n, own in enumerate(SHORT)])
    )


def test_a_credit_goes_whoever_it_names():
    credits = [f"Enlarge this image toggle caption {name}/AP" for name in ("Bo Tan", "Li Wu", "Al")]
    texts = [f"{own}\n\n{credit}\n\n{own}" for own, credit in zip(SHORT, credits, strict=False)]
    assert unread(texts) == [[credit] for credit in credits]


def test_a_gallerys_controls_go_and_its_captions_stay():
    text = " ".join(f"{caption} Hide Caption {n} of 5" for n, caption in enumerate(SHORT, start=1))
    assert unread([text]) == [[f"Hide Caption {n} of 5" for n in range(1, 6)]]
    games = "Ashby won game 1 of 7 easily. They lost game 2 of 7 at home. In game 3 of 7 it rained."
    assert unread([games]) == [[]]


def test_unread_text_is_listed_and_stays_in_the_exports_and_within_reach(model, tmp_path):
    texts = [f"{text}\n\n{FOOTER}" for text in SHORT]
    start = texts[0].index("Paula")
    label = {"label": "The editor", "mention": ["0", start, start + 12]}
    result = model.resolve(texts, corrections=[label])
    result.save(tmp_path / "o")
    assert [c.mentions[0].text for c in result.chains if c.label == "The editor"] == [
        "Paula Strand"
    ]
    assert list(pd.read_csv(tmp_path / "o/unread.csv").text) == [FOOTER] * 5
    assert (tmp_path / "o/entities.conll").read_text().count("newsletter") == 5
    everything = model.resolve(texts, read_all=True).chains
    assert [len(c.documents) for c in everything if c.label == "Paula Strand"] == [5]


def test_other_languages_are_named_and_kept_without_mentions(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    write({f"in/{code}.txt": text for code, text in {"en": SHORT[0], **FOREIGN}.items()})
    resolve("in", "-o", "o", status=3)
    assert all(f"'{code}.txt' is in another language ({code})" in caplog.text for code in FOREIGN)
    assert len(stored("o")) == 8
    assert set(pd.read_parquet("o/mentions.parquet").document) == {"en.txt"}
    write({"more.txt": SHORT[1]})
    resolve("more.txt", "-o", "o", "--add")
    assert len(pd.read_csv(Path("o/unread.csv"))) == 7


def test_the_language_is_the_models_own(model):
    german = "Bundeskanzlerin Angela Merkel sagte am Montag, die Regierung plane neue Steuern."
    assert other_language(german, ENGLISH) == "de"
    assert other_language(SHORT[0], LANGUAGES["ru"]) == "en"
    assert other_language(FOREIGN["ru"], LANGUAGES["ru"]) is None
    given = Document(
        id="given", text=FOREIGN["fr"], mentions=[{"start": 0, "end": 4, "kind": "entity"}]
    )
    assert model.resolve([given, FOREIGN["de"]]).other_languages == {"1": "de"}


@pytest.mark.parametrize(
    "text",
    [
        "Lyon 2-1 Saint-Étienne\nBayern München 0-0 Köln\nReal Sociedad 3-1 Atlético de Madrid",
        "Juan de la Cruz bt Pierre van der Berg 6-3 6-4\nLuis del Rio bt Jan van den Bos 7-5 6-2",
        "BANCA POPOLARE DI VERONA SETS BOND",
        "Xi Jinping (习近平) visits Moscow",
        "Crowds chant “liberté, égalité, fraternité pour tous les peuples”",
        "https://example.org/el/ayuntamiento-cerro-el-puente-porque-las-lluvias",
        "",
    ],
)
def test_terse_english_is_english(text):
    assert other_language(text, ENGLISH) is None


def test_no_article_or_line_of_the_english_corpora_is_taken_for_another_language(corpora):
    texts = [document.text for document in load_corpus("bbc", "corpus", corpora)]
    texts += [line for text in texts for line in text.split("\n")]
    with zipfile.ZipFile(corpora / "reuters/reuters21578.zip") as archive:
        for name in (name for name in archive.namelist() if name.endswith(".sgm")):
            parts = re.findall(
                r"(?s)<(TITLE|BODY)>(.*?)</\1>", archive.read(name).decode("latin-1")
            )
            texts += [html.unescape(part) for _, part in parts]
    assert len(texts) > 50_000
    assert [text for text in set(texts) if other_language(text, ENGLISH)] == []
