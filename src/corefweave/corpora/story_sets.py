"""Articles that people grouped by story, which is each one's `subtopic`: Giveme5W1H (Hamborg et al.
2019) and SEESAW (Zhang et al. 2022). The texts are their publishers', so they only choose settings.
"""

import json
import re
from collections.abc import Callable
from pathlib import Path
from zipfile import ZipFile

from corefweave.corpora.corpus import Corpus, File, by_split
from corefweave.documents import Document

LEAD = re.compile(r"(?:\s*\S+){,80}")  # words, as a feed or an alert gives them


def read_giveme5w1h(archive: Path) -> list[Document]:
    with ZipFile(archive) as files:
        names = sorted(n for n in files.namelist() if re.search(r"news_cluster/data/.*json$", n))
        records = [json.loads(files.read(name)) for name in names]
    return [
        _article(r["dId"], r["title"], r["text"], r["date_publish"], r["newsCluster"]["Event"])
        for r in records
    ]


def read_seesaw(archive: Path) -> list[Document]:
    documents = []
    with ZipFile(archive) as files:
        for name in sorted(files.namelist()):
            if found := re.fullmatch(r"(.*)/articles/((TRIPLET_\d+)_DOCUMENT_\d)\.json", name):
                article = json.loads(files.read(name))
                day = json.loads(files.read(f"{found[1]}/meta/{found[3]}.json"))["story_time"]
                text = " ".join(sentence["text"] for sentence in article["text"])
                documents.append(_article(found[2], article["title"], text, day, found[3]))
    return documents


def read_seesaw_leads(archive: Path) -> list[Document]:
    return [
        document.model_copy(update={"text": LEAD.findall(document.text)[0]})
        for document in read_seesaw(archive)
    ]


def _article(name: str, title: str, text: str, day: str, story: str) -> Document:
    keys = {"id": name, "split": "dev", "date": day[:10], "subtopic": story}
    return Document.model_validate(keys | {"text": f"{title}\n\n{text}"})


def _corpus(name: str, read: Callable, file: File, count: int) -> Corpus:
    return Corpus(name, read, [file], by_split(["documents"], dev=[count]), complete=False)


_GIVEME5W1H = File(
    "giveme5w1h.zip",
    "https://github.com/fhamborg/Giveme5W1H/archive/fb427b8ed9cf07ed7450a01146244903053018a3.zip",
    None,
)
_SEESAW = File(
    "seesaw.zip",
    "https://github.com/launchnlp/SEESAW/archive/aeb7bac2d1fa9c65856accc9e1c18269953a4db7.zip",
    None,
    "seesaw",
)
CORPORA = (
    _corpus("giveme5w1h", read_giveme5w1h, _GIVEME5W1H, 383),
    _corpus("seesaw", read_seesaw, _SEESAW, 609),
    _corpus("seesaw-leads", read_seesaw_leads, _SEESAW, 609),
)
