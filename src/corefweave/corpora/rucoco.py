"""RuCoCo (Dobrovolskii et al. 2022): Russian news, with split antecedents."""

import hashlib
import json
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

from corefweave.corpora.corpus import GITHUB, Corpus, by_split, files_at
from corefweave.documents import Document
from corefweave.formats.rucoco import from_markup


def read(archive: Path) -> list[Document]:
    """The corpus has no public test set, so a hash of each file's name makes the split."""
    documents = []
    with ZipFile(archive) as files:
        for path in map(PurePosixPath, sorted(files.namelist())):
            if path.suffix == ".json" and not path.name.startswith("."):
                share = int(hashlib.sha256(path.name.encode()).hexdigest(), 16) % 20
                split = {0: "test", 1: "dev"}.get(share, "train")
                markup = {**json.loads(files.read(str(path))), "split": split}
                documents.append(from_markup(path.stem, markup))
    return documents


_RUCOCO = f"{GITHUB}/dialogue-evaluation/RuCoCo-2023/6dacefcda4418e6cdb7c7ec69caf556bded4ef07"
CORPUS = Corpus(
    "rucoco",
    read,
    files_at(_RUCOCO, {"train.zip": None}),
    by_split(
        ["documents", "entity mentions", "entity chains"],
        train=[2603, 126_223, 32_756],
        dev=[170, 8805, 2149],
        test=[150, 8151, 2057],
    ),
    complete=False,
    notice="This model was trained on RuCoCo, whose licence (CC BY-NC 4.0) makes it non-commercial.",
)
