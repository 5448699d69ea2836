"""Exports of news databases, in the styles of Nexis and Factiva: many articles in one text."""

import re
from collections.abc import Iterator
from pathlib import Path

from corefweave.formats import factiva, nexis
from corefweave.formats.records import Record, shown
from corefweave.storage.progress import log

# Both databases give each article's length on a line of its own.
_LENGTH = re.compile(rf"^[^\S\n]*(?:\w{{2,12}} ?:? )?{factiva.WORD_COUNT}[^\S\n]*$", re.M | re.I)


def is_export(text: str) -> bool:
    return nexis.is_export(text) or factiva.is_export(text)


def articles_in(text: str, path: Path, **columns: str | None) -> Iterator[Record]:
    """Any other text is one document, with these `columns`."""
    if not is_export(text):
        if (lengths := len(_LENGTH.findall(text))) > 1:
            log.warning(
                f"{shown(path)} looks like an export of {lengths} articles, but is read as one "
                "document: nothing that is known to end an article is in it. If it is one, export "
                "it again with the database's language set to English."
            )
        if text.strip():
            yield Record("", {"text": text, **{k: v for k, v in columns.items() if v}})
        return
    articles = list((factiva if factiva.is_export(text) else nexis).articles(text))
    if undated := [n for n, fields in enumerate(articles, start=1) if not fields.get("date")]:
        log.warning(
            f"{shown(path)}: {len(undated)} of its {len(articles)} articles, such as article "
            f"{undated[0]}, have no date that can be read. If the export's language is not "
            "English, German or French, export it again in one of those."
        )
    for number, fields in enumerate(articles, start=1):
        body = re.sub(r"\n{3,}", "\n\n", "\n".join(fields.pop("body"))).strip()
        named = {name: " ".join(value.split()) for name, value in fields.items() if value}
        content = "\n\n".join(filter(None, [named.get("title"), body]))
        yield Record(f"article {number}", {"text": content, **named})
