"""Re-DocRED (Tan et al. 2022): the names in the openings of Wikipedia articles, with their types.

Pronouns and descriptions have no labels. Upstream's dev file is for training here, and its test
file only reports.
"""

import json
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import ZipFile

from corefweave.corpora.corpus import Corpus, File, by_split
from corefweave.corpora.tokenised import lay_out
from corefweave.documents import Document

SPLITS = {"dev_revised.json": "train", "test_revised.json": "test"}
TYPES = {"PER": "person", "ORG": "organization", "LOC": "place", "TIME": "time"}  # or unknown


def read(archive: Path) -> list[Document]:
    with ZipFile(archive) as files:
        return [
            _document(record, SPLITS[path.name])
            for path in map(PurePosixPath, sorted(files.namelist()))
            if path.name in SPLITS
            for record in json.loads(files.read(str(path)))
        ]


def _document(record: dict[str, Any], split: str) -> Document:
    layout = lay_out(
        (line, (line, place), token)
        for line, tokens in enumerate(record["sents"])
        for place, token in enumerate(tokens)
    )
    name, mentions, names = f"{split}/{record['title']}", {}, {}
    for number, entity in enumerate(record["vertexSet"]):
        for mention in entity:
            start, end = layout.span((mention["sent_id"], n) for n in range(*mention["pos"]))
            keys = {"start": start, "end": end, "kind": "entity", "chain": f"{name}/{number}"}
            mentions[start, end] = keys | {"type": TYPES.get(mention["type"]), "cropped": True}
            if mention["type"] not in ("TIME", "NUM"):
                names[start, end] = start, end, TYPES.get(mention["type"], "thing")
    listed = [mentions[span] for span in sorted(mentions)]
    return layout.document(name, split, mentions=listed, annotated=(), names=sorted(names.values()))


_URL = "https://github.com/tonytan48/Re-DocRED/archive/ccfb54f5ddf5836027c87badda10f6dfc56efaac.zip"
_COUNTS = by_split(["documents"], train=[500], test=[500])
CORPUS = Corpus("redocred", read, [File("redocred.zip", _URL, None)], _COUNTS)
