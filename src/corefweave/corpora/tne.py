"""TNE (Elazar et al. 2022): the base noun phrases of Wikinews articles, in chains."""

import gzip
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from corefweave.corpora.corpus import GITHUB, Corpus, by_split, files_at
from corefweave.documents import Document, Mention

# Of upstream's test articles, by a hash of the id. The first quarter is never read.
TEST_SPLITS = (None, "dev", "train", "train")


def read(dev: Path, test: Path) -> list[Document]:
    documents = [_document(record, "train") for record in _records(dev)]
    for record in _records(test):
        if split := TEST_SPLITS[int(hashlib.sha256(record["id"].encode()).hexdigest(), 16) % 4]:
            documents.append(_document(record, split))
    return documents


def _records(path: Path) -> Iterator[dict[str, Any]]:
    return map(json.loads, gzip.decompress(path.read_bytes()).splitlines())


def _document(record: dict[str, Any], split: str) -> Document:
    """No span counts as annotated: most possessives and nested names have no label."""
    listed = record["nps"].values() if isinstance(record["nps"], dict) else record["nps"]
    phrases = {phrase["id"]: phrase for phrase in listed}
    mentions = [
        Mention(
            start=phrases[member]["first_char"],
            end=phrases[member]["last_char"],
            kind="entity",
            chain=f"{record['id']}/{chain['id']}",
        )
        for chain in record["coref"]
        for member in chain["members"]
    ]
    keys = {"mentions": mentions, "annotated": (), "base_phrases": True, "split": split}
    return Document.model_validate({"id": record["id"], "text": record["text"], **keys})


_FILES = files_at(
    f"{GITHUB}/yanaiela/TNE/cf4a605366c29c39270b972c90421e3aeecf425e/data",
    {
        "dev-v1.1.jsonl.gz": "3f3e466330908270ee742725c6b68f92b3243b988aa8b8c9bfef69ad8e68fe14",
        "test.jsonl.gz": None,
    },
)
CORPUS = Corpus(
    "tne",
    read,
    _FILES,
    by_split(["documents", "entity mentions"], train=[738, 26089], dev=[131, 4604]),
)
