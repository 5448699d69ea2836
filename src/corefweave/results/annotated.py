"""A result's documents with their chains, as its formats want them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from corefweave.documents import Document, Kind, Mention
from corefweave.formats.conll import Tokenised
from corefweave.results.store.store import Store, rows_of, values_of
from corefweave.text.collection import UNREAD


def annotated_documents(store: Store) -> Iterator[Document]:
    parts: dict[int, dict[str, list[str]]] = {}
    wholes, of_parts = (store.mentions.take(store.includes[end]) for end in ("whole", "part"))
    pairs = zip(rows_of(wholes, "document", "chain"), values_of(of_parts["chain"]), strict=True)
    for (row, whole), part in pairs:
        parts.setdefault(row, {}).setdefault(whole, []).append(part)
    chains = store.chains.select(["kind", "type"]).take(store.chain_of)
    mentions = store.mentions.select(["start", "end", "chain"])
    for name in ("kind", "type") if len(chains) > chains["type"].null_count else ("kind",):
        mentions = mentions.append_column(name, chains[name])
    keys = mentions.column_names
    for row, (document, run) in enumerate(zip(store.inputs, store.document_mentions, strict=True)):
        found = [dict(zip(keys, values, strict=True)) for values in rows_of(mentions[run])]
        yield annotated(document, found, parts.get(row))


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
    mentions = store.mentions.select(["first_word", "last_word", "chain"])
    for row, (document, run) in enumerate(zip(store.inputs, store.document_mentions, strict=True)):
        starts, ends, sentences = store.layout(row)
        words = [document.text[start:end] for start, end in zip(starts, ends, strict=True)]
        spans = rows_of(mentions[run].filter(is_wanted[run]))
        yield Tokenised(document.id, [words[some.start : some.stop] for some in sentences], spans)
