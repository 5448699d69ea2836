"""Chain ids that last when documents are added."""

from collections.abc import Container, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from corefweave.documents import Document
from corefweave.results.annotated import annotated
from corefweave.results.labels import shortened
from corefweave.results.saved import Earlier
from corefweave.storage.files import bytes_digest, digest
from corefweave.text.collection import Collection
from corefweave.text.words import composed

PREFIXES = {"event": "E", "entity": "N"}
PLACE = [("document", int), ("start", int), ("end", int), ("is_event", bool)]


class Claims(NamedTuple):
    """The chains that mentions had in an earlier result."""

    table: pd.DataFrame  # by `mention`: its `chain`, and whether it `gave_label` to that
    ids: Iterable[str]  # with those of mentions that are no longer found


def current_ids(
    collection: Collection, earlier: Sequence[Document], removed: Container[str]
) -> dict[str, str]:
    """The id that each earlier document has now. One is known by its text, since ids that count
    rows shift when rows are added. Only an edited one is known by its id."""
    texts = {document.id: document.text for document in collection.documents}
    kept = [document for document in earlier if document.id not in removed]
    current = {d.id: d.id for d in kept if texts.get(d.id) == d.text}
    by_text = {text: name for name, text in texts.items() if name not in current}
    current |= {d.id: by_text[d.text] for d in kept if d.id not in current and d.text in by_text}
    free = texts.keys() - current.values()
    return {d.id: d.id for d in kept if d.id in free} | current


def earlier_claims(collection: Collection, earlier: Earlier, current: Mapping[str, str]) -> Claims:
    """If a document's text was edited, only the unmoved mentions that gave a label still count."""
    numbers = {document.id: number for number, document in enumerate(collection.documents)}
    texts = {name: collection.documents[numbers[now]].text for name, now in current.items()}
    unedited = [d.id for d in earlier.documents if texts.get(d.id) == d.text]
    before = earlier.mentions
    gave = np.fromiter(map(_gave_label, before.kind, before.label, before.text), bool)
    holds = before.document.isin(unedited).to_numpy(copy=True)
    doubtful = gave & ~holds & before.document.isin(current.keys()).to_numpy()
    spans = before[doubtful][["document", "start", "end", "text"]].itertuples(False, None)
    holds[doubtful] = [texts[name][start:end] == words for name, start, end, words in spans]

    kept = before[["start", "end", "chain"]].assign(
        document=before.document.map({name: numbers[now] for name, now in current.items()}),
        is_event=before.kind == "event",
        gave_label=gave | ~before.chain.isin(before.chain[gave]),
    )[holds]
    key = [name for name, _ in PLACE]
    kept = kept.astype(dict(PLACE)).drop_duplicates(key, keep="last")
    places = ((m.document, *m.span, m.kind == "event") for m in collection.mentions)
    table = (
        pd.DataFrame(np.fromiter(places, PLACE)).reset_index(names="mention").merge(kept, on=key)
    )
    return Claims(table[["mention", "chain", "gave_label"]], kept.chain.unique())


def _gave_label(kind: str, label: str, words: str) -> bool:
    """Of an event, the label is a phrase around the trigger."""
    return label in shortened(words, len(words)) if kind == "entity" else composed(words) in label


def name_chains(
    collection: Collection,
    chains: Sequence[Hashable],
    rank: Mapping[str, int] | None = None,
    earlier: Claims | None = None,
) -> list[str]:
    """An id for each mention's chain.

    An `earlier` id goes to the chain that has most of the mentions that gave its label, or else to
    none, so that it never comes to mean someone else.
    """
    if not earlier:
        return with_new_ids(collection, chains, rank, {}, set())
    found = earlier.table.assign(now=np.asarray(chains)[earlier.table.mention])
    pair = ["now", "chain"]
    bearing, shared = (
        some.groupby(pair, sort=False).size().reset_index(name=name)
        for name, some in (("bearing", found[found.gave_label]), ("shared", found))
    )
    ranked = bearing.merge(shared, on=pair).sort_values(["bearing", "shared"], ascending=False)
    heirs = ranked.drop_duplicates("chain").drop_duplicates("now")
    names = dict(zip(heirs.now, heirs.chain, strict=True))
    return with_new_ids(collection, chains, rank, names, set(earlier.ids))


def with_new_ids(
    collection: Collection,
    chains: Sequence[Hashable],
    rank: Mapping[str, int] | None,
    names: dict[Hashable, str],
    taken: set[str],
) -> list[str]:
    """A chain that `names` lacks is named by a hash of its first mention, in the document of lowest
    `rank`, which later ones do not change. The new ids are added to `names` and `taken`."""
    numbered = list(enumerate(collection.documents))
    for number, document in sorted(numbered, key=lambda pair: rank[pair[1].id] if rank else 0):
        text, run = digest(document.text), collection.document_mentions[number]
        for n, (_, span, kind, *_) in zip(
            run, collection.mentions[run.start : run.stop], strict=True
        ):
            code = text
            while chains[n] not in names:  # again only for a copy of a document, or by rare chance
                code = bytes_digest('["{}", [{}, {}]]'.format(code, *span).encode())[:24]
                if (name := f"{PREFIXES[kind]}-{code[:10]}") not in taken:
                    taken.add(names.setdefault(chains[n], name))
    return [names[chain] for chain in chains]


def with_chains(
    collection: Collection, names: Sequence[str], includes: Sequence[tuple[int, int]] = ()
) -> dict[str, Document]:
    """The documents by id. `includes` pairs a mention of a whole with one of a part."""
    documents = each_with_chains(collection, range(len(collection.documents)), names, includes)
    return {document.id: document for document in documents}


def each_with_chains(
    collection: Collection,
    order: Iterable[int],
    names: Sequence[str],
    includes: Sequence[tuple[int, int]],
    types: Sequence[str] | None = None,
) -> Iterator[Document]:
    parts: dict[int, dict[str, list[str]]] = {}
    for whole, part in includes:
        included = parts.setdefault(collection.mentions[whole].document, {})
        included.setdefault(names[whole], []).append(names[part])

    def labelled(number: int) -> dict[str, Any]:
        _, (start, end), kind, *_ = collection.mentions[number]
        found = {"start": start, "end": end, "kind": kind, "chain": names[number]}
        return found | {"type": types[number]} if types else found

    for number in order:
        mentions = list(map(labelled, collection.document_mentions[number]))
        yield annotated(collection.documents[number], mentions, parts.get(number))
