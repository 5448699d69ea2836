"""WEC-Eng (Eirew et al. 2021): event mentions in Wikipedia paragraphs."""

from collections import defaultdict
from pathlib import Path

from corefweave.corpora.corpus import Corpus, by_split, files_at
from corefweave.corpora.tokenised import lay_out
from corefweave.documents import Document, Mention
from corefweave.storage.files import read_json


def read(*paths: Path) -> list[Document]:
    """Dev, test and, if it is given, train."""
    splits = zip(paths, ("dev", "test", "train"), strict=False)
    return [document for path, split in splits for document in _read_split(path, split)]


def _read_split(path: Path, split: str) -> list[Document]:
    """A document per paragraph. The page title and the link target leak labels, and stay out."""
    paragraphs = defaultdict(list)
    for record in read_json(path):
        paragraphs[tuple(record["mention_context"])].append(record)
    documents = []
    for number, tokens in enumerate(sorted(paragraphs)):
        layout = lay_out((0, index, token) for index, token in enumerate(tokens))
        mentions = []
        for record in paragraphs[tokens]:
            start, end = layout.span(record["tokens_number"])
            chain = str(record["coref_chain"])
            mentions.append(Mention(start=start, end=end, kind="event", chain=chain))
        documents.append(
            Document(id=f"{split}{number}", text=layout.text, mentions=tuple(mentions), split=split)
        )
    return documents


_WEC = "https://huggingface.co/datasets/Intel/WEC-Eng/resolve/main"
_WEC_FILES = files_at(
    _WEC,
    {
        "Dev_Event_gold_mentions_validated.json": "08ab71161aa693445cdce555a891440d84ffebfcf8fdf3ebd635f606466bbf80",
        "Test_Event_gold_mentions_validated.json": "5213803a51b47151ec3caa5d41c995169cf0635eb8ae86fd7bfa784f39b5521a",
        "Train_Event_gold_mentions.json": None,
    },
    "wec",
)
_WEC_COUNTS = by_split(["event mentions", "event chains"], dev=[1250, 233], test=[1893, 322])
CORPUS = Corpus("wec", read, _WEC_FILES[:2], _WEC_COUNTS)
WITH_TRAIN = Corpus("wec-train", read, _WEC_FILES, _WEC_COUNTS)
