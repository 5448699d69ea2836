"""Web pages, office files, news databases' exports, and Python's own containers."""

import zipfile
from datetime import datetime

import docx
import openpyxl
import pandas as pd
import pytest
from matplotlib import rc_context
from matplotlib.figure import Figure

from corefweave import CorefweaveError
from corefweave.formats.inputs import InputReader
from corefweave.formats.objects import given_documents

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
    assert [(d.id, d.text, d.date) for d in given_documents(frame.set_axis(["x", "y"]))] == [
        ("x", FIRST, "2024-05-06T00:00:00"),
        ("y", SECOND, None),
    ]
    assert [d.id for d in given_documents(frame.assign(id=[7, 8]))] == ["7", "8"]
    assert [(d.id, d.text) for d in given_documents({1: FIRST})] == [("1", FIRST)]
    for bad, message in ((frame[["Date"]], "column named 'text'"), ({"a": None}, "The key 'a'")):
        with pytest.raises(CorefweaveError, match=message):
            given_documents(bad)
