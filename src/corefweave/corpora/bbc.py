"""BBC articles of 2004-05 (Greene and Cunningham 2006), with labels on names made by two rules.

"Mr Smith" is the one "Ann Smith" of its article, and a full name that is so confirmed anywhere is
one person everywhere. The texts are for non-commercial research, so nothing trains on them.
"""

import re
from collections import defaultdict
from pathlib import Path
from zipfile import ZipFile

from corefweave.corpora.corpus import Corpus, File, by_split
from corefweave.documents import Document, Mention

SECTIONS = ("business", "entertainment", "sport", "tech")
_TITLES = "Mr|Mrs|Ms|Miss|Dr"
_WORD = r"[A-Z][a-z]+(?:[A-Z][a-z]+)?"
_ENDS = r"(?![\w-]| [A-Z])"
_TITLED = re.compile(rf"\b(?:{_TITLES})\.? ({_WORD}){_ENDS}")
_FULL = re.compile(
    rf"(?<![\w-])(?!(?:{_TITLES}|Sir|Lord|Lady|President|Minister|Professor) )({_WORD}) ({_WORD}){_ENDS}"
)


def read(archive: Path) -> list[Document]:
    with ZipFile(archive) as files:
        # All but one are ASCII or UTF-8; that one has a pound sign in Latin-1.
        texts = {
            "/".join(name.split("/")[-2:]): files.read(name).decode(errors="replace")
            for name in sorted(files.namelist())
            if name.endswith(".txt") and Path(name).parent.name in SECTIONS
        }
    titled = {name: _titled_mentions(text) for name, text in texts.items()}
    people = {mention.chain for mentions in titled.values() for mention in mentions}
    documents = []
    for name, text in texts.items():
        full = [_mention(match, match[0]) for match in _FULL.finditer(text) if match[0] in people]
        mentions = (*titled[name], *full)
        documents.append(Document(id=name, text=text, mentions=mentions, annotated=(), split="dev"))
    return documents


def _titled_mentions(text: str) -> list[Mention]:
    bearers = defaultdict(set)
    for match in _FULL.finditer(text):
        if not re.search(rf"\b{match[1].lower()}\b", text):  # not "But Smith"
            bearers[match[2]].add(match[0])
    return [_mention(m, *bearers[m[1]]) for m in _TITLED.finditer(text) if len(bearers[m[1]]) == 1]


def _mention(match: re.Match[str], person: str) -> Mention:
    return Mention(start=match.start(), end=match.end(), kind="entity", chain=person)


_URL = "http://mlg.ucd.ie/files/datasets/bbc-fulltext.zip"
CORPUS = Corpus(
    "bbc", read, [File("bbc.zip", _URL, None)], by_split(["documents"], dev=[1808]), complete=False
)
