"""Wikinews articles of 2019 and 2020, as Wouter van Atteveldt gathered them. They have no labels."""

import csv
import io
from pathlib import Path

from corefweave.documents import Document


def read(*years: Path) -> list[Document]:
    return [
        Document(id=f"{path.stem}:{number}", split="train", **row)
        for path in years
        for number, row in enumerate(csv.DictReader(io.StringIO(path.read_text("utf-8"))), start=1)
    ]
