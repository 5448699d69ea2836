"""GAP (Webster et al. 2018): a pronoun and two names in each Wikipedia passage."""

import csv
from pathlib import Path

from corefweave.corpora.corpus import GITHUB, Corpus, by_split, files_at
from corefweave.documents import Document
from corefweave.formats.records import read_lines


def read(development: Path, validation: Path) -> list[Document]:
    """Each document has three mentions: the pronoun, then the two names."""
    return [
        _document(row, split)
        for path, split in ((development, "train"), (validation, "dev"))
        for row in csv.DictReader(read_lines(path), delimiter="\t", quoting=csv.QUOTE_NONE)
    ]


def _document(row: dict[str, str], split: str) -> Document:
    mentions = [
        {
            "start": int(row[f"{key}-offset"]),
            "end": int(row[f"{key}-offset"]) + len(row[key]),
            "kind": "entity",
            "chain": f"{row['ID']}/{key if row.get(f'{key}-coref') == 'FALSE' else 'Pronoun'}",
            "type": "person",
            "cropped": True,  # a name comes without the titles before it
        }
        for key in ("Pronoun", "A", "B")
    ]
    record = {"id": row["ID"], "text": row["Text"], "mentions": mentions}
    return Document.model_validate(record | {"annotated": (), "split": split})


_FILES = files_at(
    f"{GITHUB}/google-research-datasets/gap-coreference/83135f26025cdd705c04f77e940d0c9201116b80",
    {
        "gap-development.tsv": "b9a01434fcf58d8c2f9bc762480c27e58ce466cf1ffe8b09cfecbc7a20d2d634",
        "gap-validation.tsv": "2d784f66b390404f554704b9aef6dcde8845e79dda9886b8391cf7e9a24fdb98",
    },
)
CORPUS = Corpus("gap", read, _FILES, by_split(["documents"], train=[2000], dev=[454]))
