"""Chain ids that last when documents are added."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corefweave.documents import Document
from corefweave.results.annotated import annotated
from corefweave.storage.columns import Column
from corefweave.storage.files import bytes_digest, digest
from corefweave.storage.paging import paged_columns
from corefweave.text.collection import Collection

PREFIXES = {"event": "E", "entity": "N"}
DIGITS = 10
_BYTES = 2 + DIGITS
_IDS = pa.schema({"id": pa.large_string()})
NO_IDS = _IDS.empty_table()["id"]


def name_chains(collection: Collection, chains: Iterable[Hashable]) -> list[str]:
    """An id for each mention's chain."""
    numbers = Column(chains)
    chain_of, unnamed = np.array(numbers.codes), pa.nulls(len(numbers.distinct), NO_IDS.type)
    ids = with_new_ids(collection, chain_of, np.arange(len(chain_of)), unnamed, NO_IDS)
    return ids.take(chain_of).to_pylist()


def with_new_ids(
    collection: Collection,
    chain_of: np.ndarray,
    listing: np.ndarray,
    ids: pa.Array,
    taken: pa.ChunkedArray,
) -> pa.ChunkedArray:
    """A chain that is null in `ids` is named by a hash of its first mention. `listing` has the
    mentions by date, so later documents do not change which that is."""
    is_new = ids.is_null()
    listing = listing[is_new.to_numpy(zero_copy_only=False)[chain_of[listing]]]
    firsts = listing[np.sort(np.unique(chain_of[listing], return_index=True)[1])]
    new = _free_ids(collection, firsts, taken)[chain_of[firsts].argsort()]
    filled = pc.replace_with_mask(ids, is_new, pa.array(new, pa.large_binary()).cast(ids.type))
    return paged_columns([filled], _IDS)["id"]


def _free_ids(collection: Collection, mentions: np.ndarray, taken: pa.ChunkedArray) -> np.ndarray:
    """Each mention gets its first id that is neither `taken` nor an earlier one's."""
    text_digest = lru_cache(1)(lambda number: digest(collection.documents[number].text))

    def choices(number: int) -> Iterator[bytes]:
        mention = collection.mentions[number]
        code = text_digest(mention.document)
        while True:
            code = bytes_digest('["{}", [{}, {}]]'.format(code, *mention.span).encode())[:24]
            yield f"{PREFIXES[mention.kind]}-{code[:DIGITS]}".encode()

    alike = taken.filter(pc.equal(pc.binary_length(taken), _BYTES)).cast(pa.binary(_BYTES))
    old = np.frombuffer(alike.combine_chunks().buffers()[1] or b"", f"S{_BYTES}", len(alike))
    ids = np.fromiter(map(next, map(choices, mentions.data)), old.dtype, len(mentions))
    used, firsts = np.unique(np.concatenate([old, ids]), return_index=True)
    clashes, later = np.ones(len(ids), bool), set[bytes]()
    clashes[firsts[firsts >= len(old)] - len(old)] = False

    def is_free(name: bytes) -> bool:
        return name not in later and used[used.searchsorted(name) % len(used)] != name

    for place in np.flatnonzero(clashes):  # in a copy of a document, or by rare chance
        ids[place] = name = next(filter(is_free, choices(mentions[place])))
        later.add(name)
    return ids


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
