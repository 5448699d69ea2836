"""OpenSanctions' list of countries and regions (MIT). Each is a document with its record."""

import json
from pathlib import Path

from corefweave.corpora.corpus import GITHUB, Corpus, by_split, files_at
from corefweave.documents import Document


def read(path: Path) -> list[Document]:
    return [
        Document(id=record["code"], text=record["name"], split="train", **{"record": record})
        for record in map(json.loads, path.read_text("utf-8").splitlines())
    ]


_FILES = files_at(
    f"{GITHUB}/opensanctions/rigour/8f4044dd6719d71e8ba59b5033818ff407e0efab/rust/data/territories",
    {"data.jsonl": "74cf2a93d223dd6cafa24442d076fb04573755700b446afb47f09e0aee6cddc9"},
)
CORPUS = Corpus("territories", read, _FILES, by_split(["documents"], train=[612]))
