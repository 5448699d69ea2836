"""The Gun Violence Corpus (Vossen et al. 2018), split as by Bugert et al. 2021."""

import csv
from collections import defaultdict
from pathlib import Path

from corefweave.corpora.corpus import GITHUB, Corpus, by_split, files_at
from corefweave.corpora.tokenised import lay_out
from corefweave.documents import Document, Mention
from corefweave.formats.conll import read_mentions, split_documents
from corefweave.formats.records import read_lines


def read(conll: Path, incidents: Path, train: Path, dev: Path, test: Path) -> list[Document]:
    """Chain 0, a catch-all, stays one chain per split, as in published scores."""
    incident_of = dict(_rows(incidents))
    split_of = {
        incident: split
        for split, path in (("train", train), ("dev", dev), ("test", test))
        for _, incident in _rows(path)
    }
    documents = []
    for name, lines in split_documents(conll).items():
        rows = [line.split("\t") for line in lines]
        incident = incident_of[name]
        layout = lay_out(
            (key.rpartition(".")[0], index, token)
            for index, (key, token, part, _) in enumerate(rows)
            if part != "DCT" and token != "NEWLINE"
        )
        chains = defaultdict(list)
        for (first, last), chain in read_mentions(lines, f"{conll}, {name}").items():
            chains[f"{split_of[incident]}/{chain}"].append(layout.span(range(first, last + 1)))
        mentions = [
            Mention(start=start, end=end, kind="event", chain=chain)
            for chain, spans in chains.items()
            for start, end in spans
        ]
        keys = {
            "date": next(token for _, token, part, _ in rows if part == "DCT"),
            "subtopic": incident,
        }
        documents.append(layout.document(name, split_of[incident], mentions=mentions, **keys))
    return documents


def _rows(path: Path) -> list[tuple[str, str]]:
    return [(first, second) for first, second in csv.reader(filter(None, read_lines(path)))]


_GVC = f"{GITHUB}/cltl/GunViolenceCorpus/1d80c3a21bb896520dae9e047d70d598279c0df6"
_GVC_SPLIT = (
    f"{GITHUB}/UKPLab/cdcr-beyond-corpus-tailored/1f60cafbcf5eeb723c46ed68a1b3ee4fc0fcdc26"
    "/resources/data/gun_violence"
)
CORPUS = Corpus(
    "gvc",
    read,
    files_at(
        _GVC, {"gold.conll": "a90cbc3f3810d5bd8aebcc4d3f3a0aa9785089325b717790d8290715515b0c3d"}
    )
    + files_at(
        _GVC_SPLIT,
        {
            "gvc_doc_to_event.csv": "e94923d7d7e29e1dbcbdd618a5065941ecb2916a1320ff16bcf769d7e7161df6",
            "train.csv": "2fda6c25d13535c3811320e30f6dcd5d8452d74464d154a4e09c6ac7ce8662b8",
            "dev.csv": "e0b8e6001b06ce162eeb4e368d9eb751fe6751255135731d127f39634c14f5f8",
            "test.csv": "d413352a044c84a3ef963dd9e359aa9958e22c178d45fb3ebec3ea6b45bded96",
        },
    ),
    by_split(
        ["documents", "event mentions", "event chains"], dev=[78, 977, 228], test=[74, 1008, 194]
    ),
)
