"""Chain ids that last when documents are added."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence

from corefweave.documents import Document
from corefweave.storage.files import digest
from corefweave.text.collection import Collection, MentionKey

PREFIXES = {"event": "E", "entity": "N"}


def name_chains(
    collection: Collection,
    chains: Sequence[Hashable],
    rank: Mapping[str, int] | None = None,
    earlier: Mapping[MentionKey, str] | None = None,
) -> list[str]:
    """An id for each mention's chain.

    An `earlier` id goes to the chain that has most of its mentions. Any other chain is named by a
    hash of its first mention, in the document of lowest `rank`, which later ones do not change.
    """
    ids = [document.id for document in collection.documents]
    names: dict[Hashable, str] = {}
    taken: set[str] = set()
    shared = Counter(
        (chain, name)
        for mention, chain in zip(collection.mentions, chains, strict=True)
        if earlier and (name := earlier.get((ids[mention.document], *mention.span, mention.kind)))
    )
    for (chain, name), _ in shared.most_common():
        if chain not in names and name not in taken:
            taken.add(names.setdefault(chain, name))

    texts = [digest(document.text) for document in collection.documents]
    ranked = sorted(
        zip(collection.mentions, chains, strict=True),
        key=lambda pair: rank[ids[pair[0].document]] if rank else 0,
    )
    for mention, chain in ranked:
        code = texts[mention.document]
        while chain not in names:  # again only for a copy of a document, or by rare chance
            code = digest([code, mention.span])
            if (name := f"{PREFIXES[mention.kind]}-{code[:10]}") not in taken:
                taken.add(names.setdefault(chain, name))
    return [names[chain] for chain in chains]


def with_chains(
    collection: Collection, names: Sequence[str], includes: Sequence[tuple[int, int]] = ()
) -> dict[str, Document]:
    """The documents by id. `includes` pairs a mention of a whole with one of a part."""
    name_of = {
        (mention.document, *mention.span, mention.kind): name
        for mention, name in zip(collection.mentions, names, strict=True)
    }
    parts: dict[int, dict[str, tuple[str, ...]]] = {}
    for whole, part in includes:
        included = parts.setdefault(collection.mentions[whole].document, {})
        included[names[whole]] = (*included.get(names[whole], ()), names[part])
    labelled = {}
    for number, document in enumerate(collection.documents):
        mentions = tuple(
            m.model_copy(update={"chain": name_of[number, m.start, m.end, m.kind]})
            for m in document.mentions or ()
        )
        # The old `includes` names the chains that the document came with, and goes with them.
        kept = document.model_dump(exclude={"mentions", "includes"}, exclude_unset=True)
        if number in parts:
            kept["includes"] = parts[number]
        labelled[document.id] = Document(**kept, mentions=mentions)
    return labelled
