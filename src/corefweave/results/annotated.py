"""A result's documents with their chains, as its formats want them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, repeat, starmap
from operator import add
from typing import Any

import numpy as np
import pandas as pd
from pydantic_core import to_json

from corefweave.documents import Document, Kind, Mention
from corefweave.formats.conll import Tokenised
from corefweave.results.store.rows import rows_at, rows_of
from corefweave.results.store.store import Store
from corefweave.text.collection import UNREAD


def annotated_documents(store: Store) -> Iterator[Document]:
    return starmap(annotated, _findings(store))


def annotated_lines(store: Store) -> Iterator[bytes]:
    """The same as JSON. Found mentions skip validation, which would take most of the time."""
    for document, mentions, includes in _findings(store):
        if document.mentions:
            yield (
                annotated(document, mentions, includes).model_dump_json(exclude_unset=True).encode()
            )
        else:
            record = annotated(document, (), includes).model_dump(mode="json", exclude_unset=True)
            yield to_json(record | {"mentions": mentions}, inf_nan_mode="null")


def _findings(store: Store) -> Iterator[tuple[Document, list[dict], dict[str, list[str]] | None]]:
    """Each document, its mentions, and the parts of its wholes."""
    parts: dict[int, dict[str, list[str]]] = {}
    ends = [store.includes[end].to_numpy() for end in ("whole", "part")]
    ids = (store.chain_ids(store.chain_of[mentions]) for mentions in ends)
    for row, whole, part in zip(store.document_of[ends[0]].tolist(), *ids, strict=True):
        parts.setdefault(row, {}).setdefault(whole, []).append(part)
    typed = ["type"] * (len(store.chains) > store.chains["type"].null_count)
    spans = rows_of(store.mentions, "start", "end")
    values = map(add, spans, rows_at(store.chains, store.chain_of, "kind", "id", *typed))
    mentions = map(dict, map(zip, repeat(["start", "end", "kind", "chain", *typed]), values))
    for row, (document, run) in enumerate(zip(store.inputs, store.document_mentions, strict=True)):
        yield document, list(islice(mentions, run.stop - run.start)), parts.get(row)


def annotated(
    document: Document,
    mentions: Sequence[Mapping[str, Any]],
    includes: Mapping[str, Sequence[str]] | None,
) -> Document:
    """Its own mentions come first, in their order and with their own keys, but for the chain."""
    if document.mentions:
        found = {(m["start"], m["end"], m["kind"]): m for m in mentions}
        own = [(m.start, m.end, m.kind) for m in document.mentions]
        given = (mention.model_dump(exclude_unset=True) for mention in document.mentions)
        mentions = [
            *(
                m | {**found[k], **m, "chain": found[k]["chain"]}
                for m, k in zip(given, own, strict=True)
            ),
            *(found[key] for key in sorted(found.keys() - set(own))),
        ]
    return Document.model_validate(
        _columns_of(document)
        | {"mentions": mentions}
        | ({"includes": includes} if includes else {})
    )


def as_given(document: Document, mentions: Sequence[Mention] | None) -> Document:
    own = {} if mentions is None else {"mentions": mentions}
    return Document.model_validate(_columns_of(document) | own)


def _columns_of(document: Document) -> dict[str, Any]:
    """Without what a run finds. The `includes` that it came with name its old chains."""
    return document.model_dump(exclude={"mentions", "includes", UNREAD}, exclude_unset=True)


def tokenised(store: Store, kind: Kind) -> Iterator[Tokenised]:
    is_wanted = store.chains_with("kind", kind)[store.chain_of]
    spans = rows_at(store.mentions, np.flatnonzero(is_wanted), "first_word", "last_word")
    mentions = map(add, spans, zip(pd.factorize(store.chain_of[is_wanted])[0].data))
    counts = np.bincount(store.document_of[is_wanted], minlength=len(store.inputs)).tolist()
    for row, document in enumerate(store.inputs):
        starts, ends, sentences = store.layout(row)
        words = list(map(document.text.__getitem__, map(slice, starts, ends)))
        yield Tokenised(document.id, words, sentences, list(islice(mentions, counts[row])))
