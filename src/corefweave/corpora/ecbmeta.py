"""ECB+META (Ahmed et al. 2024): ECB+ dev and test, with the event triggers made metaphors."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from corefweave.corpora import ecbplus
from corefweave.corpora.corpus import GITHUB, Corpus, File, by_split
from corefweave.corpora.tokenised import lay_out
from corefweave.documents import Document, Mention
from corefweave.storage.files import read_json
from corefweave.storage.progress import log


def read(archive: Path, validated_sentences: Path, tasks: Path) -> list[Document]:
    """ECB+ gives the chains and the other sentences. `old_sentence` leaks, and is never read."""
    records = {record["mention_id"]: record for record in read_json(tasks)}
    originals = [
        (document, {key: mention for key, mention in mentions.items() if mention.kind == "event"})
        for document, mentions in ecbplus.read_with_ids(archive, validated_sentences)
        if document.split != "train"
    ]
    documents = [_rewritten(document, events, records) for document, events in originals]
    if lost := sum(len(events) for _, events in originals) - sum(
        len(d.mentions or ()) for d in documents
    ):
        log.warning(
            "%s has no span for %d of ECB+'s event mentions; they are left out.", tasks, lost
        )
    return documents


def _rewritten(
    document: Document, events: Mapping[str, Mention], records: Mapping[str, Any]
) -> Document:
    originals = document.sentences or ()
    texts = {span: document.text[slice(*span)] for span in originals}
    placed = defaultdict(list)
    for key, event in events.items():
        record = records.get(f"{document.id}.xml_{key}")
        if record and record["spans"]:
            sentence = next(span for span in originals if span[0] <= event.start < span[1])
            placed[sentence].append((event, record))
    # A sentence's records may differ in case, which moves no offset.
    texts |= {sentence: rewritten[0][1]["text"] for sentence, rewritten in placed.items()}
    layout = lay_out((sentence, sentence, text) for sentence, text in texts.items())

    mentions = []
    for sentence, rewritten in placed.items():
        for event, record in rewritten:
            start = (
                layout.sentences[sentence][0] + len(texts[sentence].lstrip()) - len(texts[sentence])
            )
            span = record["spans"][0]
            moved = {"start": start + span["start"], "end": start + span["end"]}
            mentions.append(event.model_copy(update=moved))
    changes = {
        "text": layout.text,
        "mentions": sorted(mentions, key=lambda mention: (mention.start, mention.end)),
        "sentences": list(layout.sentences.values()),
        "annotated": [layout.sentences[span] for span in document.annotated or ()],
    }
    return Document.model_validate(dict(document) | changes)


_META = f"{GITHUB}/ahmeshaf/llms_coref/5090fdc02ebbd220bfd1f79fe0b640d0fba8453d/project/corpus"


def _meta(name: str, upstream: str, blob: str) -> Corpus:
    tasks = File("tasks.json", f"{_META}/{upstream}/tasks.json", None, f"ecbmeta/{name}", blob)
    # Upstream has no span for a few of ECB+'s 1,245 and 1,780.
    counts = by_split(["documents", "event mentions"], dev=[197, 1200], test=[210, 1720])
    return Corpus(name, read, [*ecbplus.CORPUS.files, tasks], counts, complete=False)


META1 = _meta("meta1", "ecb_meta_single", "1a16cccbca7d108a1b8489804ba9eb466fefdf0d")
METAM = _meta("metam", "ecb_meta_multi", "dc3ad21339df6ec24e390c48c00995d229abe987")
