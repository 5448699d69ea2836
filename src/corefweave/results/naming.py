"""Chain ids that last when documents are added."""

from collections import Counter
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from corefweave.documents import Document
from corefweave.results.annotated import annotated
from corefweave.results.labels import shortened
from corefweave.results.saved import CLAIM_COLUMNS, Earlier
from corefweave.storage.files import bytes_digest, digest
from corefweave.text.collection import Collection, MentionKey
from corefweave.text.words import composed

PREFIXES = {"event": "E", "entity": "N"}


class Claim(NamedTuple):
    """A mention's chain in an earlier result."""

    chain: str
    gave_label: bool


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


def earlier_claims(
    collection: Collection, earlier: Earlier, current: Mapping[str, str]
) -> dict[MentionKey, Claim]:
    """If a document's text was edited, only the unmoved mentions that gave a label still count."""
    texts = {document.id: document.text for document in collection.documents}
    unedited = {d.id for d in earlier.documents if texts.get(current.get(d.id, "")) == d.text}
    claims, labelled = {}, set()
    for name, start, end, kind, chain, label, words in zip(
        *(earlier.mentions[column].tolist() for column in CLAIM_COLUMNS), strict=True
    ):
        # Of an event, the label is a phrase around the trigger.
        gave_label = (
            label in shortened(words, len(words)) if kind == "entity" else composed(words) in label
        )
        if gave_label:
            labelled.add(chain)
        if name in current and (
            name in unedited or (gave_label and texts[current[name]][start:end] == words)
        ):
            claims[current[name], start, end, kind] = Claim(chain, gave_label)
    return {
        key: Claim(chain, gave or chain not in labelled) for key, (chain, gave) in claims.items()
    }


def name_chains(
    collection: Collection,
    chains: Sequence[Hashable],
    rank: Mapping[str, int] | None = None,
    earlier: Mapping[MentionKey, Claim] | None = None,
) -> list[str]:
    """An id for each mention's chain.

    An `earlier` id goes to the chain that has most of the mentions that gave its label, or else to
    none, so that it never comes to mean someone else.
    """
    names: dict[Hashable, str] = {}
    claims = map(earlier.get, collection.mention_keys()) if earlier else ()
    found = [(chain, claim) for chain, claim in zip(chains, claims, strict=False) if claim]
    shared = Counter((chain, claim.chain) for chain, claim in found)
    bearing = Counter((chain, claim.chain) for chain, claim in found if claim.gave_label)
    heirs: dict[str, Hashable] = {}
    for chain, name in sorted(bearing, key=lambda pair: (-bearing[pair], -shared[pair])):
        if heirs.setdefault(name, chain) == chain:
            names.setdefault(chain, name)
    taken = {claim.chain for claim in (earlier or {}).values()}
    return with_new_ids(collection, chains, rank, names, taken)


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
