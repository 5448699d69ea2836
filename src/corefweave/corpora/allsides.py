"""Scraped articles of 2019 from many American outlets (Baly et al. 2020). They have no labels.

The texts are their publishers', so nothing trains on them. One month is dev, and a later one test.
"""

import json
from pathlib import Path
from zipfile import ZipFile

from corefweave.corpora.corpus import Corpus, File, by_split
from corefweave.documents import Document

MONTHS = {"2019-03": "dev", "2019-10": "test"}


def read_year(archive: Path) -> list[Document]:
    with ZipFile(archive) as files:
        names = sorted(name for name in files.namelist() if "/jsons/" in name and name[-1] != "/")
        records = [json.loads(files.read(name)) for name in names]
    return [
        Document(
            id=record["ID"],
            text=f"{record['title']}\n\n{record['content_original']}",
            **{"date": record["date"]},
        )
        for record in records
    ]


def read(archive: Path) -> list[Document]:
    splits = ((d, MONTHS.get(getattr(d, "date", "")[:7])) for d in read_year(archive))
    return [document.model_copy(update={"split": split}) for document, split in splits if split]


_COMMIT = "ced8111a720948e6a410e52031ace99c4e53f096"
_URL = f"https://github.com/ramybaly/Article-Bias-Prediction/archive/{_COMMIT}.zip"
CORPUS = Corpus(
    "allsides",
    read,
    [File("allsides.zip", _URL, None)],
    by_split(["documents"], dev=[1], test=[1]),
    complete=False,
)
