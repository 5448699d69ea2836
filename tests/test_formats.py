"""Web pages, office files, news databases' exports, and Python's own containers."""

import zipfile
from datetime import date, datetime

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from corefweave import CorefweaveError, Document
from corefweave.formats.inputs import InputReader
from corefweave.formats.objects import given_documents
from corefweave.formats.unwrapping import Unwrapper
from corefweave.formats.xlsx import write_workbook

FIRST = "The Orlin dam burst on Monday after a week of rain, and flooded the café by the bridge."
SECOND = "Mayor Ines Calder said that nobody was hurt, but that the repairs would take a full year."
PAGE = f"""<html><head><meta charset="windows-1252"><title>Dam bursts</title>
<meta property="article:published_time" content="2024-05-06T08:00:00Z">
<link rel="canonical" href="https://example.org/dam"><script>var secret = 1;</script></head>
<body><nav><a href="/">Home</a> <a href="/s">Subscribe</a></nav>
<article><h1>Dam bursts</h1><p>{FIRST}</p><p>{SECOND}</p><p>{FIRST[:-1]} again.</p></article>
<footer>Copyright 2019. Cookie settings</footer></body></html>"""
EXPORTS = {
    "nexis": "Download Request: All Documents\n"
    + "".join(
        f"\n     {n} of 2 DOCUMENTS\n\n     Valley Post\n\n     May {5 + n}, 2024 Monday\n"
        f"     Final Edition\n\nHeadline {n}\n\nBYLINE: Bo Tan\n\nLENGTH: 19 words\n\n{body}\n\n"
        "LOAD-DATE: May 9, 2024\n\nLANGUAGE: ENGLISH\n\n     Copyright 2024 Valley Post\n"
        for n, body in enumerate([FIRST, SECOND], start=1)
    ),
    "nexis uni": "".join(
        f"Headline {n}\nValley Post\nMay {5 + n}, 2024 Monday\n\nCopyright 2024 Valley Post\n"
        f"Section: NEWS\nLength: 19 words\nByline: Bo Tan\nBody\n\n{body}\n\nClassification\n"
        "Language: ENGLISH\nLoad-Date: May 9, 2024\n\nEnd of Document\n"
        for n, body in enumerate([FIRST, SECOND], start=1)
    ),
    "factiva": "".join(
        f"News\nHeadline {n}\nBy Bo Tan\n19 words\n{5 + n} May 2024\n08:15\nValley Post\nVALPO\n"
        f"English\n(c) 2024 Valley Post\n\n{body}\n\nDocument VALPO00020240506ek560000{n}\n\n"
        for n, body in enumerate([FIRST, SECOND], start=1)
    )
    + "Search Summary\nText dam\n",
    "factiva with codes": "".join(
        f"HD Headline {n}\nBY Bo Tan\nWC 19 words\nPD {5 + n} May 2024\nSN Valley Post\n"
        f"LP\n{body}\nNS gdis : Disasters\nAN Document VALPO00020240506ek560000{n}\n\n"
        for n, body in enumerate([FIRST, SECOND], start=1)
    ),
}


def translated(text, words):
    for pair in words.split(","):
        text = text.replace(*pair.split("="))
    return text


EXPORTS |= {
    "nexis uni with a cover and footers": (
        "Date and Time: Friday, 10 May 2024 09:00\nJob Number: 1\nDocuments (2)\n"
        + "".join(f"{n}. Headline {n}\nSearch Terms: dam\nNarrowed by\nNews\n" for n in (1, 2))
        + EXPORTS["nexis uni"].replace("Classif", "Notes\nA fix.\nGraphic\nThe dam\nClassif")
    ),
    "german factiva": "Zum Inhalt springen\nDow Jones\n"
    + translated(
        EXPORTS["factiva"],
        "By=Von,words=Wörter,May 2=Mai 2,English=Deutsch,Document=Dokument,Search Summary=Suche",
    ),
    "french factiva": translated(EXPORTS["factiva with codes"], "words=mots,May 2=mai 2")
    + "© 2024 Factiva, Inc. Tous droits réservés.",
    "german nexis": translated(
        EXPORTS["nexis"],
        "1 of 2 DOCUMENTS=Dokument 1 von 2,2 of 2 DOCUMENTS=Dokument 2 von 2,BYLINE=AUTOR,"
        "LENGTH=LÄNGE,LANGUAGE=SPRACHE,LOAD-DATE=UPDATE",
    )
    .replace("May 6,", "Montag 6. Mai")
    .replace("May 7,", "Dienstag 7. Mai")
    .replace("May 9,", "9. Mai")
    .replace(" Monday\n", "\n"),
    "french nexis uni": translated(
        EXPORTS["nexis uni"],
        "End of Document=Fin du document,Length:=Longueur :,Byline:=Auteur :,Body=Corps",
    )
    .replace("May 6, 2024 Monday", "lundi 6 mai 2024")
    .replace("May 7, 2024 Monday", "mardi 7 mai 2024"),
}


def save_docx(path, text):
    document = docx.Document()
    for line in text.split("\n"):
        document.add_paragraph(line)
    document.save(path)


def save_pdf(path, text):
    figure = Figure(figsize=(12, 12))
    figure.text(0, 1, text, va="top", fontsize=8)
    with rc_context({"pdf.fonttype": 42}):
        figure.savefig(path)


def save_rtf(path, text):
    body = text.replace("é", r"\'e9").replace("\n", "\\par\n")
    path.write_text(r"{\rtf1\ansi\ansicpg1252 " + body + "}")


SAVERS = {
    "txt": lambda path, text: path.write_text(text, encoding="utf-8-sig", newline="\r\n"),
    "docx": save_docx,
    "rtf": save_rtf,
    "pdf": save_pdf,
    "html": lambda path, text: path.write_text("<html><body><p>" + text.replace("\n", "</p><p>")),
}


def read(path):
    return InputReader().read([path])


def test_a_saved_page_gives_its_article_alone(tmp_path):
    (tmp_path / "dam.html").write_bytes(PAGE.encode("cp1252"))
    (tmp_path / "dam_files").mkdir()
    (tmp_path / "dam_files/advert.html").write_text(PAGE)
    (page,) = read(tmp_path)
    assert page.text.split("\n\n") == ["Dam bursts", FIRST, SECOND, f"{FIRST[:-1]} again."]
    assert (page.id, page.title, page.date) == ("dam.html", "Dam bursts", "2024-05-06")
    assert page.url == "https://example.org/dam"


@pytest.mark.parametrize("suffix", ["docx", "rtf", "pdf"])
def test_an_office_file_is_one_document(tmp_path, suffix):
    SAVERS[suffix](tmp_path / f"a.{suffix}", f"{FIRST}\n{SECOND}")
    (document,) = read(tmp_path)
    assert (document.id, document.text.split()) == (f"a.{suffix}", f"{FIRST} {SECOND}".split())


@pytest.mark.parametrize(
    ("style", "suffix"),
    [
        *((style, "txt") for style in EXPORTS),
        *(("nexis uni", suffix) for suffix in ("docx", "pdf")),
        *(("nexis uni with a cover and footers", suffix) for suffix in ("docx", "pdf")),
        *(("factiva", suffix) for suffix in ("rtf", "html")),
    ],
)
def test_an_export_gives_each_article_with_its_date(tmp_path, style, suffix):
    SAVERS[suffix](tmp_path / f"x.{suffix}", EXPORTS[style])
    assert [(d.id, d.title, d.date, d.source, d.text) for d in read(tmp_path)] == [
        (
            f"x.{suffix}:{n}",
            f"Headline {n}",
            f"2024-05-0{5 + n}",
            "Valley Post",
            f"Headline {n}\n\n{body}",
        )
        for n, body in enumerate([FIRST, SECOND], start=1)
    ]


def test_an_export_that_is_not_understood_says_so(tmp_path, caplog):
    (path := tmp_path / "a.txt").write_text(EXPORTS["factiva"].replace("May", "Qqq"), "utf-8")
    assert len(read(path)) == 2
    assert "2 of its 2 articles, such as article 1, have no date" in caplog.text
    path.write_text(EXPORTS["nexis uni"].replace("End of Document", "Slut"), "utf-8")
    assert len(read(path)) == 1
    assert "looks like an export of 2 articles" in caplog.text


def test_factivas_fields_may_be_in_a_table(tmp_path):
    fields = {"HD": "Dam", "PD": "6 May 2024", "LP": SECOND, "RF": "A | B"}
    fields["AN"] = "Document VALPO00020240506ek5600001"
    rows = "".join(rf"\trowd\cellx9 {k}\cell {v}\cell\row " for k, v in fields.items())
    save_rtf(tmp_path / "a.rtf", rows * 2)
    assert [(d.date, d.text) for d in read(tmp_path)] == [("2024-05-06", f"Dam\n\n{SECOND}")] * 2


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (rb'{\field{\*\fldinst{HYPERLINK "https://example.org"}}{\fldrslt{\ul Dam}}} x', "Dam x"),
        (b"Dam {\\pict\\bin4 \x81}{\\}{\\*\\objdata\\bin2 }}}burst", "Dam burst"),
        (b"\\ansicpg1251 " + "Ѓ дождь".encode("cp1251"), "Ѓ дождь"),
        (rb"C:\\cell \u-10179?\u-8704? \u-10179?", "C:\\cell 😀 \ufffd"),
    ],
)
def test_an_rtf_gives_only_its_words(tmp_path, content, text):
    (tmp_path / "a.rtf").write_bytes(rb"{\rtf1\ansi " + content + b"}")
    assert read(tmp_path)[0].text == text


def test_a_page_that_declares_no_charset_is_still_read(tmp_path):
    page = PAGE.replace('<meta charset="windows-1252">', "")
    (tmp_path / "a.html").write_bytes(page.encode("cp1252"))
    assert "café" in read(tmp_path)[0].text


@pytest.mark.parametrize(("charset", "word"), [("windows-1252", "Tremé"), ("koi8-r", "Тверь")])
def test_a_page_is_read_in_the_charset_that_it_declares(tmp_path, charset, word):
    page = PAGE.replace("windows-1252", charset).replace("café", word)
    (tmp_path / "a.html").write_bytes(page.encode(charset))
    assert word in read(tmp_path)[0].text


def test_a_pdfs_lines_run_on_within_paragraphs_and_across_pages(tmp_path):
    heading = "The mayor of Orlin has moved far away"
    pages = [
        "The mayor left on Monday for a town in New\nJersey, where she hopes to have a talk with",
        "Bo Tan about the dam, and to thank old Mr.\nLee for all the help that he gave to the Red",
        "Cross after the flood.",
    ]
    with rc_context({"pdf.fonttype": 42}), PdfPages(tmp_path / "a.pdf") as pdf:
        for page, lines in enumerate(pages, start=1):
            figure = Figure()
            figure.text(0.1, 0.95, "Valley Post", fontsize=8)
            if page == 1:
                figure.text(0.1, 0.8, heading, fontsize=14)
            figure.text(0.1, 0.75, lines, va="top")
            figure.text(0.5, 0.05, f"Page {page}")
            pdf.savefig(figure)
    assert read(tmp_path)[0].text == f"{heading}\n\n" + " ".join(pages).replace("\n", " ")


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("govern-\nment", "government"),
        ("with-\nout", "without"),
        ("Val-\nmora", "Valmora"),
        ("прави-\nтельство", "правительство"),
        ("soft\xad\nware", "software"),
        ("well-\nknown", "well-known"),
        ("dam-\nrelated", "dam-related"),
        ("Kilroy-\nSilk", "Kilroy-Silk"),
        ("5-\nyear", "5-year"),
        ("Orlin-born and Orlin-\nborn", "Orlin-born and Orlin-born"),
        ("pre-\nand post-war", "pre- and post-war"),
        ("News\nThe dam burst on Monday after a week of rain.", None),
        ("The dam burst.\nThe mayor said that the repairs would take a year.", None),
        ("The mayor named two causes of the flood\n• Rain", None),
    ],
)
def test_only_the_breaks_of_typesetting_are_undone(broken, whole):
    assert Unwrapper(broken).unwrap(broken) == (whole or broken.replace("\n", "\n\n"))


def test_real_files(corpora):
    if not (samples := corpora.parent / "samples").exists():
        pytest.skip("There are no sample files beside the corpora")
    counts = {"factiva-codes.rtf": 55, "factiva-german.html": 2, "factiva-french.html": 2}
    for name, count in (counts | {"nexis-cover.docx": 10, "nexis-footers.docx": 100}).items():
        articles = read(samples / name)
        assert sum(bool(article.date) for article in articles) == len(articles) == count
        assert not any("\nGraphic\n" in a.text or "Narrowed" in a.title for a in articles)
    rtf, txt = ([d.text for d in read(samples / f"factiva-codes.{end}")] for end in ("rtf", "txt"))
    assert rtf == txt
    assert "http" not in read(samples / "links.rtf")[0].text
    assert len(read(samples / "binary-data.rtf")[0].text) > 1000
    assert "Tremé" in read(samples / "windows-1252.html")[0].text
    assert read(samples / "two-columns.pdf")[0].text.count("-\n") < 10


def test_a_workbook_holds_escapes_and_old_dates_as_excel_reads_them(tmp_path):
    row = ["a_x000D_x000A_", date(1865, 4, 15), date(1900, 3, 1)]
    write_workbook(tmp_path / "a.xlsx", {"a": (["text", "old", "new"], [row])})
    with zipfile.ZipFile(tmp_path / "a.xlsx") as archive:
        assert b"a_x005F_x000D_x005F_x000A_" in b"".join(map(archive.read, archive.namelist()))
    _, written = openpyxl.load_workbook(tmp_path / "a.xlsx")["a"].values
    assert written[1:] == ("1865-04-15", datetime(1900, 3, 1))


def test_a_workbook_reads_as_its_csv_would(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes on the search"])
    sheet = workbook.create_sheet("May")
    for row in (["Export"], [], ["ID", " Text", "date"], [7, FIRST, datetime(2024, 5, 6)], []):
        sheet.append(row)
    workbook.save(tmp_path / "a.xlsx")
    (tmp_path / "~$a.xlsx").write_bytes(b"Excel's lock")
    assert [(d.id, d.text, d.date) for d in read(tmp_path)] == [("7", FIRST, "2024-05-06")]


def test_what_cannot_be_read_is_named_and_counted(tmp_path, caplog):
    Figure().savefig(tmp_path / "scan.pdf")
    for name in ("good.txt", "cut.docx", "cut.xlsx", "cut.pdf", "photo.jpg"):
        (tmp_path / name).write_text(FIRST)
    reader = InputReader()
    assert [document.id for document in reader.read([tmp_path])] == ["good.txt"]
    assert (len(reader.skipped), len(reader.passed_over)) == (4, 1)
    assert "scan.pdf: it has no text layer" in caplog.text
    assert "photo.jpg: it is of an unknown type" in caplog.text


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx"])
def test_an_archive_that_unpacks_too_far_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr("corefweave.formats.records.MOST_UNPACKED", 1_000_000)
    with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", " " * 3_000_000)
    with pytest.raises(CorefweaveError, match="unpacks to 3 MB; the limit is 1 MB"):
        read(tmp_path)


def test_a_dataframe_or_a_dict_gives_its_texts():
    frame = pd.DataFrame({"Text": [FIRST, SECOND], "Date": pd.to_datetime(["2024-05-06", None])})
    assert [(d.id, d.text, d.date) for d, *_ in given_documents(frame.set_axis(["x", "y"]))] == [
        ("x", FIRST, "2024-05-06T00:00:00"),
        ("y", SECOND, None),
    ]
    assert [d.id for d, *_ in given_documents(frame.assign(id=[7, 8]))] == ["7", "8"]
    assert [(d.id, d.text) for d, *_ in given_documents({1: FIRST})] == [("1", FIRST)]
    for bad, message in ((frame[["Date"]], "column named 'text'"), ({"a": None}, "The key 'a'")):
        with pytest.raises(CorefweaveError, match=message):
            given_documents(bad)


def test_a_programs_documents_are_given_as_a_file_would_hold_them():
    cut, mended = "The dam \ud83d burst 😀.", "The dam \ufffd burst 😀."
    frame = pd.DataFrame({"text": [cut], "title": [cut]}, dtype=object)
    for given in ([cut], {"a": cut}, frame):
        assert given_documents(given)[0].document.text == mended
    own = Document(id="a", text=FIRST, title=cut, page=np.int64(3), scores=np.array([0.5]))
    assert given_documents([own])[0].document == Document(
        id="a", text=FIRST, title=mended, page=3, scores=[0.5]
    )
    dated = Document(id="a", text=FIRST, date=date(2024, 5, 6))
    assert given_documents([dated])[0].document is dated
