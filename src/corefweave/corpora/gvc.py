"""The Gun Violence Corpus (Vossen et al. 2018), split as by Bugert et al. 2021."""

import csv
from collections import defaultdict
from pathlib import Path

from corefweave.corpora.tokenised import lay_out
from corefweave.documents import Document, Mention
from corefweave.formats.conll import read_mentions, split_documents
from corefweave.formats.lines import read_lines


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
        record = {
            "id": name,
            "text": layout.text,
            "mentions": [
                Mention(start=start, end=end, kind="event", chain=chain)
                for chain, spans in chains.items()
                for start, end in spans
            ],
            "sentences": list(layout.sentences.values()),
            "split": split_of[incident],
            "date": next(token for _, token, part, _ in rows if part == "DCT"),
            "subtopic": incident,
        }
        documents.append(Document.model_validate(record))
    return documents


def _rows(path: Path) -> list[tuple[str, str]]:
    return [(first, second) for first, second in csv.reader(filter(None, read_lines(path)))]
