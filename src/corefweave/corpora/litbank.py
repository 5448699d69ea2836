"""LitBank's coreference (Bamman et al. 2020): six types of entity in 100 passages of fiction."""

from pathlib import Path, PurePosixPath
from zipfile import ZipFile

from corefweave.corpora.corpus import Corpus, File, by_split
from corefweave.corpora.tokenised import lay_out
from corefweave.documents import Document

TYPES = {"PER": "person", "ORG": "organization", "VEH": "thing"}  # the rest are places


def read(archive: Path) -> list[Document]:
    with ZipFile(archive) as files:
        return [
            _document(
                path.stem,
                *(files.read(str(path.with_suffix(s))).decode() for s in (".txt", ".ann")),
            )
            for path in map(PurePosixPath, sorted(files.namelist()))
            if path.match("coref/tsv/*.ann")
        ]


def _document(name: str, text: str, annotations: str) -> Document:
    """Appositions and predicates join their entity's chain, as in the other corpora."""
    layout = lay_out(
        (line, (line, place), token)
        for line, tokens in enumerate(text.split("\n"))
        for place, token in enumerate(tokens.split(" "))
    )
    rows = [line.split("\t") for line in annotations.splitlines()]
    chains = {row[1]: row[2] for row in rows if row[0] == "COREF"}
    for _, one, other in (row for row in rows if row[0] in ("APPOS", "COP")):
        chains.setdefault(one, chains.setdefault(other, chains.get(one, other)))
    mentions = []
    for _, key, *places, _, kind, _ in (row for row in rows if row[0] == "MENTION"):
        line, first, last_line, last = map(int, places)
        start, end = layout.span([(line, first), (last_line, last)])
        mentions.append(
            {
                "start": start,
                "end": end,
                "kind": "entity",
                "chain": f"{name}/{chains.get(key, key)}",
                "type": TYPES.get(kind, "place"),
            }
        )
    record = {"id": name, "text": layout.text, "sentences": list(layout.sentences.values())}
    return Document.model_validate(
        record | {"mentions": mentions, "annotated": (), "split": "train"}
    )


_URL = "https://github.com/dbamman/litbank/archive/3e50db0ffc033d7ccbb94f4d88f6b99210328ed8.zip"
_COUNTS = by_split(["documents", "entity mentions"], train=[100, 29103])
CORPUS = Corpus("litbank", read, [File("litbank.zip", _URL, None)], _COUNTS)
