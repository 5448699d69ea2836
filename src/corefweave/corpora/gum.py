"""GUM's RST trees (Zeldes 2017), as documents with the keys `edus`, `tree` and `genre`."""

import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from zipfile import ZipFile

from corefweave.corpora.corpus import Corpus, File, by_split
from corefweave.corpora.tokenised import lay_out
from corefweave.documents import Document
from corefweave.text.rst import Node

_DIS_NODE = re.compile(
    r"\( (Root|Nucleus|Satellite) \((?:span|leaf) (\d+) ?(\d*)\)"
    r"(?: \(rel2par (\S+)\))?(?: \(text _!(.*)_!\))?"
)


def read(archive: Path) -> list[Document]:
    return [
        _document(*files) for files in layers(archive, "rst/lisp_binary/{}.dis", "dep/{}.conllu")
    ]


def layers(archive: Path, *patterns: str) -> Iterator[tuple[str, ...]]:
    """Each document's name and split, then the text of its file for each pattern."""
    with ZipFile(archive) as files:
        # GitHub's archives put everything inside one top folder.
        splits = min((name for name in files.namelist() if name.endswith("splits.md")), key=len)
        top = splits.removesuffix("splits.md")
        for split, names in re.findall(
            r"## (train|dev|test)\s([^#]*)", files.read(splits).decode()
        ):
            for name in re.findall(r"GUM_(?!reddit)\w+", names):  # Reddit's texts are blanked
                yield name, split, *(files.read(top + p.format(name)).decode() for p in patterns)


def _document(name: str, split: str, dis: str, conllu: str) -> Document:
    units, tree = _read_tree(dis)
    rows = [
        (sentence, line.split("\t"))
        for sentence, lines in enumerate(re.split(r"\n\s*\n", conllu))
        for line in lines.split("\n")
        if re.match(r"\d+\t", line)
    ]
    layout = lay_out((sentence, index, row[1]) for index, (sentence, row) in enumerate(rows))
    bounds = list(accumulate((len(unit.split()) for unit in units), initial=0))
    edus = [layout.tokens[first][0] for first in bounds[:-1]]
    return layout.document(name, split, genre=name.split("_")[1], edus=edus, tree=tree)


def _read_tree(dis: str) -> tuple[list[str], list[Node]]:
    """A .dis file lists each constituent, with its role towards its parent, in pre-order."""
    constituents = [
        (int(first) - 1, int(last or first), role[0], relation, text)
        for role, first, last, relation, text in _DIS_NODE.findall(dis)
    ]
    by_span = {(start, stop): (role, relation) for start, stop, role, relation, _ in constituents}
    tree = []
    for index, (start, stop, *_) in enumerate(constituents):
        if stop - start > 1:
            middle = constituents[index + 1][1]
            left, left_relation = by_span[start, middle]
            right, right_relation = by_span[middle, stop]
            relation = right_relation if left_relation == "span" else left_relation
            coarse = relation if relation == "same-unit" else relation.split("-")[0]
            tree.append(Node(start, middle, stop, left + right, coarse))
    return [text for start, stop, _, _, text in constituents if stop - start == 1], tree


_GUM = "https://github.com/amir-zeldes/gum/archive/72ce5ac14978a324c2fd18d49484e65292cbe316.zip"
CORPUS = Corpus(
    "gum",
    read,
    [File("gum.zip", _GUM, None)],
    by_split(["documents", "EDUs"], train=[177, 23013], dev=[30, 3634], test=[30, 3518]),
    is_treebank=True,
)
