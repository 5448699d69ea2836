"""Factiva's exports, where each article ends with its accession number."""

import re
from collections.abc import Iterator
from itertools import dropwhile, takewhile

from corefweave.formats.export_lines import HEAD_LINES, Fields, is_notice, lines_of, whole_line
from corefweave.text.dates import date_in

WORD_COUNT = r"\d[\d,.\xa0 ]{0,8}(?:words|Wörter|mots|palabras|parole|palavras|woorden|слова?)"
LANGUAGES = frozenset(
    """english englisch anglais german deutsch allemand french französisch français español
    italiano português nederlands русский""".split()
)
_ACCESSION = whole_line(r"(?:AN )?(?:Do[ck]umento?|Документ) (?=\w{0,22}\d{8})[A-Za-z0-9]{15,30}")
_FIELD = re.compile(
    r"(SE|CLM|HD|BY|CR|WC|PD|ET|SN|SC|NGC|GC|ED|PG|VOL|LA|CY|LP|TD|CT|ART|RF|CO|IN|NS|RE|IPC|IPD"
    r"|PUB|AN)(?:\s+(.*))?"
)
_BYLINE = re.compile(r"(?i:by) .*|(?:Von|Par)(?: [A-ZÀ-Þ]\S*| und| et){2,}")
_TIME = re.compile(r"\d\d?:\d\d\b.{0,8}")
_BANNER = re.compile(r"Dow Jones|Factiva|Dow Jones Factiva")  # above a saved page's first article


def is_export(text: str) -> bool:
    return bool(_ACCESSION.search(text))


def articles(text: str) -> Iterator[Fields]:
    *ended, rest = map(lines_of, _ACCESSION.split(text))
    for lines in filter(any, ended):
        yield _with_codes(lines) or _without_codes(lines) or {"body": lines}
    # The rest is the search's summary and a footer, unless the file was cut inside an article.
    if cut := _with_codes(rest) or _without_codes(rest):
        yield cut


def _without_codes(lines: list[str]) -> Fields | None:
    """The title and byline, a count of words, the date, the source, its codes and a copyright."""
    counted = next((n for n, s in enumerate(lines) if re.fullmatch(WORD_COUNT, s, re.I)), None)
    if counted is None:
        return None
    above = takewhile(lambda line: not _BANNER.fullmatch(line), reversed(lines[:counted]))
    before = [line for line in above if line][::-1]
    if len(before) >= HEAD_LINES:
        return None
    after = [
        n for n in range(counted + 1, len(lines)) if lines[n] and not _TIME.fullmatch(lines[n])
    ]

    def closes_head(number: int) -> bool:
        return is_notice(lines[number]) or lines[number].lower() in LANGUAGES

    ends = list(takewhile(closes_head, dropwhile(lambda n: not closes_head(n), after[:9])))
    bylines = [line for line in before[1:] if _BYLINE.fullmatch(line)]
    return {
        "title": max((line for line in before if line not in bylines), key=len, default=None),
        "source": lines[after[1]] if after[1:] else None,
        "date": date_in(lines[after[0]]) if after else None,
        "byline": " ".join(bylines),
        "body": lines[max(ends or after[:2], default=counted) + 1 :],
    }


def _with_codes(lines: list[str]) -> Fields | None:
    """A code comes before each field. Each comes once, so "IN" in the text opens no field."""
    if not any(line.split()[0] == "HD" for line in list(filter(None, lines))[:HEAD_LINES]):
        return None
    fields: dict[str, list[str]] = {"": []}
    code = ""
    for line in lines:
        found = _FIELD.fullmatch(line)
        if found and code in ("LP", "TD") and found[2] and found[1] != "TD" and " : " not in line:
            found = None
        if found and found[1] not in fields:
            code = found[1]
            fields[code] = [found[2] or ""]
        else:
            fields[code].append(line)
    title, source, day, byline = (" ".join(fields.get(c, ())) for c in ("HD", "SN", "PD", "BY"))
    body = [*fields.get("LP", ()), "", *fields.get("TD", ())]
    return {"title": title, "source": source, "date": date_in(day), "byline": byline, "body": body}
