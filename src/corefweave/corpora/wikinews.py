"""Wikinews articles of 2019 and 2020, as Wouter van Atteveldt gathered them. They have no labels."""

import csv
import io
from pathlib import Path

from corefweave.corpora.corpus import GITHUB, Corpus, by_split, files_at
from corefweave.documents import Document


def read(*years: Path) -> list[Document]:
    return [
        Document.model_validate(row | {"id": f"{path.stem}:{number}", "split": "train"})
        for path in years
        for number, row in enumerate(csv.DictReader(io.StringIO(path.read_text("utf-8"))), start=1)
    ]


_FILES = files_at(
    f"{GITHUB}/vanatteveldt/wikinews/347254178bf343f3801aac1d03c41cc09c35decb/data",
    {
        "wikinews_2019.csv": "d65f87b01244679d01c89ec15616fbd8413e7852732432d5895fa4db9b21ac9e",
        "wikinews_2020.csv": "42f833b55a848b6a9070c3be7e7ab5e55d3150a3e128419130df5b8283a62f4a",
    },
)
CORPUS = Corpus("wikinews", read, _FILES, by_split(["documents"], train=[295]))
