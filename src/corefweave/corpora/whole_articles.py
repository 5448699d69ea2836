"""Model-labelled chains of every event in whole articles, a few to a story.

People have labelled ECB+ only in a few early sentences of each article. The texts are those of
other corpora; docs/model-labels.md says how the labels were made, and how good they are.
"""

import json
from functools import partial
from pathlib import Path

from corefweave.corpora import allsides, ecbplus, wikinews
from corefweave.corpora.corpus import Corpus, by_split
from corefweave.documents import Document, Mention

LABELS = Path(__file__).with_suffix(".assets")


def read(source: Corpus, *paths: Path) -> list[Document]:
    originals = {document.id: document for document in source.read(*paths)}
    records = map(json.loads, (LABELS / f"{source.name}.jsonl").read_bytes().splitlines())
    return [_labelled(originals[r["id"]], r["story"], r["events"]) for r in records]


def _labelled(document: Document, story: str, events: list[list[int]]) -> Document:
    """An event is its start, its end and its chain in the story."""
    mentions = tuple(
        Mention(start=start, end=end, kind="event", chain=f"{story}/{chain}")
        for start, end, chain in events
    )
    topic = getattr(document, "topic", story)
    changes = {"mentions": mentions, "annotated": None, "topic": topic, "subtopic": story}
    return document.model_copy(update=changes)


def _over(source: Corpus, **splits: list[int]) -> Corpus:
    files = [file._replace(folder=file.folder or source.name) for file in source.files]
    counts = by_split(["documents", "event mentions", "event chains"], **splits)
    return Corpus(f"{source.name}-whole", partial(read, source), files, counts)


CORPORA = (
    _over(ecbplus.CORPUS, train=[511, 26454, 15347], dev=[82, 5059, 3002]),
    _over(wikinews.CORPUS, train=[230, 15727, 13253]),
    _over(allsides.CORPUS, dev=[34, 4983, 3944], test=[44, 5908, 4532]),
)
