"""Nexis's exports: Nexis Uni's, which end each article, and the older ones, which number each."""

import re
from collections.abc import Iterator, Sequence

from corefweave.formats.export_lines import (
    HEAD_LINES,
    NOTICE,
    Fields,
    is_notice,
    lines_of,
    whole_line,
)
from corefweave.text.dates import date_in

TITLE_LINES = 3  # of a title that a PDF has wrapped
LABELS = {
    "byline": "byline autor auteur",
    "section": "section rubrik rubrique",
    "headline": "headline überschrift titre",
    "other": "length länge longueur dateline highlight",
}
_FIELDS = {label: field for field, labels in LABELS.items() for label in labels.split()}
_LABELLED = re.compile(rf"({'|'.join(_FIELDS)})\s?:\s*(.*)", re.I)
_NUMBERED = whole_line(r"\d+ (?:of|von|de|sur) \d+ DO[CK]UMENT(?:S|EN?)?")
_COUNTED = whole_line(r"Do[ck]ument \d+ (?:of|von|de|sur) \d+")
_ENDED = whole_line("End of Document|Ende des Dokuments|Fin du document")
_HAS_FIELDS = re.compile(r"(?im)^\s?(body$|(load-date|length|länge|longueur)\s?:)")
_BODY = "Body", "BODY:"
_TRANSLATED_BODY = "Text", "Textkörper", "Corps", "Texte"
_FOOT = re.compile(
    r"((?i:load-date|date-chargement)|LANGUAGE|SPRACHE|LANGUE|PUBLICATION-TYPE|TYPE-PUBLICATION"
    r"|GRAPHIC|GRAFIK|GRAPHIQUE|URL)\s?:|UPDATE: \d\d?\. \w+ \d{4}$"
    r"|(Classification|Klassifikation)$"
)
_NOTES = "Graphic", "Notes", "Grafik", "Graphique"  # headings below the body, in Nexis Uni


def is_export(text: str) -> bool:
    is_divided = _ENDED.search(text) or _COUNTED.search(text)
    return bool(_NUMBERED.search(text) or (is_divided and _HAS_FIELDS.search(text)))


def articles(text: str) -> Iterator[Fields]:
    numbered = _NUMBERED.split(text)[1:] or _COUNTED.split(text)[1:]  # after the search's summary
    for part in filter(str.strip, numbered or _ENDED.split(text)):
        yield _article(lines_of(part), is_numbered=bool(numbered))


def _article(lines: list[str], is_numbered: bool) -> Fields:
    """Nexis Uni has the title, source and date, then "Body". The older style has the source and
    date, the title, and fields in capitals."""
    filled = [number for number, line in enumerate(lines) if line]
    marker = _body_marker(lines, filled)
    top = filled[:HEAD_LINES] if marker is None else range(marker)
    labelled = {n: found for n in top if (found := _LABELLED.match(lines[n]))}
    fields = {_FIELDS.get(found[1].lower()): found[2] for found in labelled.values()}
    start = max(labelled, default=min(filled[:3][-1:], default=0)) if marker is None else marker
    stop = next((n for n in filled if n > start and _FOOT.match(lines[n])), len(lines))

    head = lines[: min(labelled, default=start + (marker is None))]
    head = [line for line in head if not NOTICE.match(line)]
    is_uni = not is_numbered if marker is None else lines[marker] != "BODY:"
    # A title may hold a date too. It comes before the date in Nexis Uni, and else after it.
    dates = [n for n, line in enumerate(head) if n and date_in(" ".join(line.split()[:6]))]
    dated = (dates[-1] if is_uni else dates[0]) if dates else None
    before, after = [line for line in head[:dated] if line], head[(dated or 0) + 1 :]
    if is_uni:
        title = _title_below_cover(before[:-1] or before)
    else:
        title = "\n".join(after).strip().rpartition("\n\n")[2]  # an edition may come before it

    body = lines[start + 1 : stop]
    headings = {line: n for n, line in enumerate(body) if is_uni and line in _NOTES}
    end = min(headings.values(), default=len(body))
    body, notes = body[:end], body[end:]
    while body and (not body[-1] or _ENDED.match(body[-1]) or is_notice(body[-1])):
        body.pop()
    return {
        "title": fields.get("headline", title),
        "source": before[-1] if before and dated is not None else None,
        "date": None if dated is None else date_in(head[dated]),
        "byline": fields.get("byline"),
        "section": fields.get("section"),
        "notes": " ".join(notes),
        "body": body,
    }


def _body_marker(lines: Sequence[str], filled: Sequence[int]) -> int | None:
    """A translated marker is an everyday word, so it counts only straight after a field."""
    for previous, number in zip([0, *filled], filled, strict=False):
        line = lines[number]
        if line in _BODY or (line in _TRANSLATED_BODY and _LABELLED.match(lines[previous])):
            return number
    return None


def _title_below_cover(lines: Sequence[str]) -> str:
    """The title in the lines above the source. A cover page lists it first, as "1. The title"."""
    listed = next((_letters(line[2:])[:20] for line in lines[:-1] if line.startswith("1.")), "")
    for size in range(1, TITLE_LINES + 1):
        title = " ".join(lines[-size:])
        if listed and _letters(title).startswith(listed):
            return title
    return " ".join(lines if len(lines) <= TITLE_LINES else lines[-1:])


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
