"""NEREL (Loukachevitch et al. 2021): Russian Wikinews, whose names have Wikidata ids.

It states no licence, so it only evaluates. A name's chain is its id, across all the articles.
"""

import re
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

from corefweave.corpora.corpus import Corpus, File, by_split
from corefweave.documents import Document, Mention
from corefweave.text.lang import language

_SPAN = re.compile(
    r"^(T\d+)\t(?:PERSON|ORGANIZATION|COUNTRY|CITY|STATE_OR_PROVINCE) (\d+) (\d+)\t", re.MULTILINE
)
_ITEM = re.compile(r"^N\d+\tReference (T\d+) Wikidata:(Q\d+)", re.MULTILINE)


def read(archive: Path) -> list[Document]:
    documents = []
    with ZipFile(archive) as files:
        for path in map(PurePosixPath, sorted(files.namelist())):
            if path.suffix == ".ann" and "NEREL-v1.1" in path.parts:
                text, brat = (files.read(str(path.with_suffix(s))) for s in (".txt", ".ann"))
                documents.append(_document(path, text.decode(), brat.decode()))
    return documents


def _document(path: PurePosixPath, text: str, brat: str) -> Document:
    """The outermost spans that begin with a capital and have a noun, which is their head."""
    items = dict(_ITEM.findall(brat))
    spans = {(int(start), int(end)): items.get(name) for name, start, end in _SPAN.findall(brat)}
    mentions = [
        Mention(start=start, end=end, kind="entity", chain=item, **{"head": start + head})
        for (start, end), item in sorted(spans.items())
        if item
        and text[start:end].lstrip('«"')[:1].isupper()
        and not any(a <= start and end <= b and b - a > end - start for a, b in spans)
        and (head := _first_noun(text[start:end])) is not None
    ]
    split = path.parent.name
    return Document(id=path.stem, text=text, mentions=tuple(mentions), annotated=(), split=split)


def _first_noun(name: str) -> int | None:
    russian = language("ru")
    for start, end in russian.find_words(name):
        tags = russian.tags(name[start:end])
        if name[start].isalpha() and ("NOUN" in tags or {"ADJF", "PRTF"}.isdisjoint(tags)):
            return start
    return None


_URL = "https://github.com/nerel-ds/NEREL/archive/8f07d3e410f322d5dbf6b68b13fbf4a4aa077fe9.zip"
CORPUS = Corpus(
    "nerel",
    read,
    [File("nerel.zip", _URL, None)],
    by_split(["documents"], train=[639], dev=[94]),
    complete=False,
)
