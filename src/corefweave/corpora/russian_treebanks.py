"""The Russian RST Treebank (Pisarevskaya et al. 2017) and RRG (Chistova 2024), laid out as GUM."""

from pathlib import Path, PurePosixPath
from zipfile import ZipFile

from corefweave.corpora.corpus import GITHUB, Corpus, by_split, files_at
from corefweave.documents import SPLITS, Document
from corefweave.formats.records import read_lines
from corefweave.formats.rs3 import read_tree

PARAGRAPH = "<P>"
# The Russian RST Treebank's relations, by the first part of their names, in GUM's coarse classes.
_CLASSES = {
    name: coarse
    for coarse, names in {
        "adversative": "antithesis concession contrast comparison",
        "causal": "cause effect",
        "context": "background",
        "contingency": "condition",
        "evaluation": "interpretation",
        "explanation": "evidence motivation",
        "joint": "sequence span",
        "organization": "preparation",
        "restatement": "conclusion",
        "same-unit": "same",
        "topic": "solutionhood",
    }.items()
    for name in names.split()
}


def read_rrt(archive: Path) -> list[Document]:
    """A document for each tree, which is a part of a text."""
    with ZipFile(archive) as files:
        return [
            _document(path.stem, path.name.split(".")[0], files.read(str(path)))
            for path in map(PurePosixPath, sorted(files.namelist()))
            if path.suffix == ".rs3" and path.name.startswith(SPLITS)
        ]


def read_rrg(archive: Path, *lists: Path) -> list[Document]:
    with ZipFile(archive) as files:
        return [
            _document(name, split, files.read(f"RRG/{name}_RU.rs3"))
            for split, path in zip(SPLITS, lists, strict=True)
            for name in map(str.strip, read_lines(path))
            if name and "reddit" not in name  # Reddit's texts may not be passed on
        ]


def _coarse(relation: str) -> str:
    first = relation.split("-")[0]
    return _CLASSES.get(first, first)


def _document(name: str, split: str, content: bytes) -> Document:
    units, tree = read_tree(content, _coarse)
    text, starts = "", []
    for unit in units:
        if text:
            text += "\n\n" if unit.lstrip().startswith(PARAGRAPH) else " "
        starts.append(len(text))
        text += " ".join(unit.replace(PARAGRAPH, " ").split()) or "…"
    record = {"id": name, "text": text, "split": split, "edus": starts, "tree": tree}
    return Document.model_validate(record)


_RUSSIAN_RST = f"{GITHUB}/tchewik/bilingualrsp/d11e9a37847239f9f2a4cf6b2c8dec148fe0bd4d/data"
RRT = Corpus(
    "rrt",
    read_rrt,
    files_at(
        _RUSSIAN_RST,
        {"rurstb_rs3.zip": "022be277b127f56ccc6462841b0f08a35e03cd3eade5394cb5bb8afdb122e142"},
    ),
    by_split(["documents", "EDUs"], train=[1898, 22626], dev=[206, 2486], test=[314, 3135]),
    is_treebank=True,
)
RRG = Corpus(
    "rrg",
    read_rrg,
    files_at(
        _RUSSIAN_RST,
        dict.fromkeys(["RRG.zip", *(f"gum_file_lists/files.{split}" for split in SPLITS)]),
    ),
    by_split(["documents", "EDUs"], train=[151, 18297], dev=[22, 2392], test=[22, 2343]),
    is_treebank=True,
)
