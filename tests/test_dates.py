"""Dates as people and programs write them."""

import subprocess
import sys

import pytest

from corefweave import Document
from corefweave.text.dates import date_in, document_dates


def read(*values):
    documents = [Document(id=str(n), text="", date=value) for n, value in enumerate(values)]
    return list(map(str, document_dates(documents).values()))


@pytest.mark.parametrize(
    "value",
    [
        *("2024/2/1", "2024. 02. 01.", "2024年2月1日", "2024-02-01 23:30:00 -0500", "2024-Feb-01"),
        *("10:30 01.02.2024", "01.02.24", "1. 2. 2024, 10.30 Uhr", "Thu 01/02/2024", "Thu 2/1/24"),
        *("четверг 01/02/2024", "1 февраля 2024 г.", "Donnerstag, 1. Februar 2024", "01-Feb-24"),
        *("jeudi 1er février 2024 à 10h30", "1 de febrero de 2024", "February 1st, 2024 at 3pm"),
        *("Thu, 01 Feb 2024 10:30:00 +0100", "Thu Feb 01 10:30:00 +0000 2024", "Feb. 1, 2024"),
        *(1706745600, "1706783400", 1706745600000, 1706745600000.0, 1706745600 * 10**9),
        *(20240201, "20240201", "20240201103000", "20240201T103000Z", 45323, "45323.5"),
    ],
)
def test_a_date_reads_alike_however_it_is_written(value):
    assert read(value) == ["2024-02-01"]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["2024-02-01T10:00:00Z", "1 Feb 2024", "01.02.2024"], ["2024-02-01"] * 3),
        (["01/02/2024", "13/02/2024"], ["2024-02-01", "2024-02-13"]),
        (["01/02/2024", "02/13/2024"], ["2024-01-02", "2024-02-13"]),
        (["01/02/2024", "May 2024", "soon"], []),
        (["Thu 01/02/2024", "Fri 16/02/2024"], ["2024-02-01", "2024-02-16"]),
        (["Tue 01/02/2024", "03/04/2024"], ["2024-01-02", "2024-03-04"]),
        (["01/02/2024", "13/02/2024", "02/14/2024"], ["2024-02-13", "2024-02-14"]),
        (["01/02/24", "13/02/99"], ["2024-02-01", "1999-02-13"]),
        (["24-02-01", "99-12-31"], ["2024-02-01", "1999-12-31"]),
        (["24/02/01", "24/02/16"], []),
        (["5 listopada 2024", "5 marca 2024"], ["2024-11-05", "2024-03-05"]),
        (["mar, 5 mar 2024", "mar. 6 févr. 2024"], ["2024-03-05", "2024-02-06"]),
        ([-631152000000, "15 April 1865"], ["1950-01-01", "1865-04-15"]),
    ],
)
def test_dates_are_never_guessed(given, expected):
    assert read(*given) == expected


@pytest.mark.parametrize(
    "value",
    [
        *("24-02-01", "03/04/2024", "5 listopada 2024", "yesterday", "2 days ago", "вчера 10:30"),
        *("5 March", "March 2024", 2024, 0, "20241301", "31/02/2024", "1 to 5 March 2024", True),
    ],
)
def test_a_date_that_is_left_out_is_named_once(value, caplog):
    assert read(value) == read(value) == []
    assert caplog.text.count(repr(str(value))) == 1


def test_a_missing_date_is_no_fault(caplog):
    assert read(None, "", float("nan"), "NaT") == []
    assert not caplog.text


def test_a_date_is_found_in_a_line():
    assert date_in("Top 10 cities 2023, Dienstag 5. März 2024 10:30") == "2024-03-05"
    assert date_in("Budget 2024") is None


def test_iso_dates_need_no_dictionary():
    code = (
        "import sys; sys.modules['dateparser'] = None; from corefweave.text.dates import readings\n"
        "assert readings('2024-02-01T10:00:00Z') and readings('13/02/2024 10:30 PM')"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
