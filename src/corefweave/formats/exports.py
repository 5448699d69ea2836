"""Exports of news databases, in the styles of Nexis and Factiva: many articles in one text."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from corefweave.formats.records import Record
from corefweave.text.dates import date_in

_BLANK = r"[^\S\n]"
_NUMBERED = re.compile(rf"^{_BLANK}*\d+ of \d+ DOCUMENTS?{_BLANK}*$", re.M)  # before an article
_ENDED = re.compile(rf"^{_BLANK}*End of Document{_BLANK}*$", re.M)
_ACCESSION = re.compile(
    rf"^{_BLANK}*(?:AN{_BLANK}+)?Document (?=\w*\d{{8}})[A-Za-z0-9]{{15,30}}{_BLANK}*$", re.M
)
_NEXIS_HEAD = re.compile(r"(byline|section|length|dateline|highlight|headline):\s*(.*)", re.I)
_NEXIS_FOOT = re.compile(
    r"(?i:load-date):|(LANGUAGE|PUBLICATION-TYPE|GRAPHIC|URL):|Classification$"
)
_FACTIVA_FIELD = re.compile(
    r"(SE|HD|BY|CR|WC|PD|ET|SN|SC|ED|PG|LA|CY|LP|TD|ART|RF|CO|IN|NS|RE|IPC|IPD|PUB)(?:\s+(.*))?"
)
_WORD_COUNT = re.compile(r"[\d,.]+ words", re.I)
_NOTICE = re.compile(r"copyright\b|\(c\)|©|all rights reserved", re.I)
_TIME = re.compile(r"\d\d?:\d\d\b.{0,8}")
_PAGE_NUMBER = re.compile(r"Page \d+ of \d+\b.{0,60}")
HEAD_LINES = 16
LONGEST_HEAD_LINE = 150

Fields = dict[str, Any]


def is_export(text: str) -> bool:
    is_nexis = _ENDED.search(text) and re.search(r"(?im)^\s?(body$|load-date:|length:)", text)
    return bool(is_nexis or _NUMBERED.search(text) or _ACCESSION.search(text))


def articles_in(text: str, **columns: str | None) -> Iterator[Record]:
    """Any other text is one document, with these `columns`."""
    if not is_export(text):
        if text.strip():
            yield Record("", {"text": text, **{k: v for k, v in columns.items() if v}})
        return
    if _NUMBERED.search(text):
        parts, read = _NUMBERED.split(text)[1:], _nexis  # what comes first describes the search
    elif _ACCESSION.search(text):
        parts, read = _ACCESSION.split(text), _factiva
    else:
        parts, read = _ENDED.split(text), _nexis
    parts = [part for part in parts if part.strip() and not part.strip().startswith("Search Summ")]
    for number, part in enumerate(parts, start=1):
        lines = [line.strip() for line in part.strip().split("\n")]
        fields = read([line for line in lines if not _PAGE_NUMBER.fullmatch(line)])
        body = re.sub(r"\n{3,}", "\n\n", "\n".join(fields.pop("body"))).strip()
        columns = {name: " ".join(value.split()) for name, value in fields.items() if value}
        content = "\n\n".join(filter(None, [columns.get("title"), body]))
        yield Record(f"article {number}", {"text": content, **columns})


def _nexis(lines: list[str]) -> Fields:
    """Nexis Uni has the title, source and date, then "Body". The older style has the source and
    date, the title, and fields in capitals."""
    filled = [number for number, line in enumerate(lines) if line]
    labelled = {n: found for n in filled[:HEAD_LINES] if (found := _NEXIS_HEAD.match(lines[n]))}
    fields = {found[1].lower(): found[2] for found in labelled.values()}
    marker = next((n for n in filled if lines[n] in ("Body", "BODY:")), None)
    start = max(labelled, default=min(filled[:3][-1:], default=0)) if marker is None else marker
    stop = next((n for n in filled if n > start and _NEXIS_FOOT.match(lines[n])), len(lines))
    head = lines[: min(labelled, default=start + (marker is None))]
    head = [line for line in head if line != "Body" and not _NOTICE.match(line)]
    dated = _dated_line(head)
    before, after = [line for line in head[:dated] if line], head[(dated or 0) + 1 :]
    if marker is not None and lines[marker] == "Body":
        title = " ".join(before[:-1][-3:] or before)
    else:
        title = "\n".join(after).strip().rpartition("\n\n")[2]  # an edition may come before it
    body = lines[start + 1 : stop]
    while body and (not body[-1] or _ENDED.match(body[-1]) or _is_notice(body[-1])):
        body.pop()
    return {
        "title": fields.get("headline", title),
        "source": before[-1] if before and dated is not None else None,
        "date": None if dated is None else date_in(head[dated]),
        "byline": fields.get("byline"),
        "section": fields.get("section"),
        "body": body,
    }


def _factiva(lines: list[str]) -> Fields:
    """The title and byline, a count of words, the date, the source, its codes and a copyright."""
    if any(line.split()[:1] == ["HD"] for line in lines[:HEAD_LINES]):
        return _factiva_fields(lines)
    filled = [number for number, line in enumerate(lines) if line][:HEAD_LINES]
    counted = next((n for n in filled if _WORD_COUNT.fullmatch(lines[n])), None)
    if counted is None:
        return {"body": lines}
    before = [lines[n] for n in filled if n < counted]
    after = [n for n in filled if n > counted and not _TIME.fullmatch(lines[n])]
    ends = [n for n in after[:9] if _is_notice(lines[n]) or lines[n] == "English"]
    bylines = [line for line in before[1:] if line.lower().startswith("by ")]
    return {
        "title": max((line for line in before if line not in bylines), key=len, default=None),
        "source": lines[after[1]] if after[1:] else None,
        "date": date_in(lines[after[0]]) if after else None,
        "byline": " ".join(bylines),
        "body": lines[max(ends or after[:2], default=counted) + 1 :],
    }


def _factiva_fields(lines: list[str]) -> Fields:
    """With a code before each field. Each comes once, so "IN" in the text opens no field."""
    fields: dict[str, list[str]] = {"": []}
    current = fields[""]
    for line in lines:
        found = _FACTIVA_FIELD.fullmatch(line)
        in_text = current in (fields.get("LP"), fields.get("TD"))
        if found and in_text and found[2] and found[1] != "TD" and " : " not in found[2]:
            found = None
        if found and found[1] not in fields:
            current = fields[found[1]] = [found[2] or ""]
        else:
            current.append(line)
    title, source, day, byline = (" ".join(fields.get(c, ())) for c in ("HD", "SN", "PD", "BY"))
    body = [*fields.get("LP", ()), "", *fields.get("TD", ())]
    return {"title": title, "source": source, "date": date_in(day), "byline": byline, "body": body}


def _is_notice(line: str) -> bool:
    return bool(_NOTICE.match(line)) and len(line) < LONGEST_HEAD_LINE


def _dated_line(head: Sequence[str]) -> int | None:
    """One that opens with a date, after the first: a title may hold a date too."""
    openings = (" ".join(line.split()[:4]) for line in head)
    return next((n for n, opening in enumerate(openings) if n and date_in(opening)), None)
