"""GAP (Webster et al. 2018): a pronoun and two names in each Wikipedia passage."""

import csv
from pathlib import Path

from corefweave.documents import Document
from corefweave.formats.lines import read_lines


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
