"""A result's documents with their chains, as its formats want them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, repeat, starmap
from typing import Any

import numpy as np
import pyarrow as pa
from pydantic_core import to_json

from corefweave.documents import Document, Kind, Mention
from corefweave.formats.conll import Tokenised
from corefweave.results.store.store import Store, rows_of, values_of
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
    wholes, of_parts = (store.mentions.take(store.includes[end]) for end in ("whole", "part"))
    pairs = zip(rows_of(wholes, "document", "chain"), values_of(of_parts["chain"]), strict=True)
    for (row, whole), part in pairs:
        parts.setdefault(row, {}).setdefault(whole, []).append(part)
    chains = store.chains.select(["kind", "type"]).take(store.chain_of)
    columns = {name: store.mentions[name] for name in ("start", "end")}
    columns |= {"kind": chains["kind"], "chain": store.mentions["chain"]}
    if len(chains) > chains["type"].null_count:
        columns["type"] = chains["type"]
    mentions = map(dict, map(zip, repeat([*columns]), rows_of(pa.table(columns))))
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
    mentions = rows_of(
        store.mentions.select(["first_word", "last_word", "chain"]).filter(is_wanted)
    )
    counts = np.bincount(store.document_of[is_wanted], minlength=len(store.inputs)).tolist()
    for row, document in enumerate(store.inputs):
        starts, ends, sentences = store.layout(row)
        words = list(map(document.text.__getitem__, map(slice, starts, ends)))
        yield Tokenised(document.id, words, sentences, list(islice(mentions, counts[row])))
