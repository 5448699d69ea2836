"""Which ids of an earlier result the chains of a later one inherit."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence

import numpy as np
import pyarrow as pa

from corefweave.components.groups import members_of
from corefweave.documents import Document
from corefweave.results.saved import Earlier
from corefweave.results.store.rows import rows_at, values_of
from corefweave.storage.paging import paged_array
from corefweave.text.collection import Collection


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


class Claims:
    """An earlier id goes to the chain that has most of the mentions that gave its label, or else to
    none, so that it never comes to mean someone else.

    `inherited` has each chain's id, or null. `taken` has those that no other chain may get, with
    the ids of mentions that are no longer found. `chain_of` has each mention's chain now.
    """

    def __init__(
        self,
        collection: Collection,
        chain_of: np.ndarray,
        earlier: Earlier,
        current: Mapping[str, str],
    ) -> None:
        before = earlier.chains
        self._ids, was_in, gave = before.chains["id"], *map(before.column, ("chain", "gave_label"))
        sources, holds = _same_mentions(collection, earlier, current)
        is_taken, has_giver = (
            np.bincount(was_in[some], minlength=len(self._ids)) > 0 for some in (holds, gave)
        )
        self.taken = self._ids.filter(is_taken)

        now, sources = chain_of[sources >= 0], sources[sources >= 0]
        then = was_in[sources]
        bears = gave[sources] | ~has_giver[then]
        heirs = _heirs(now, then, bears, np.max(chain_of, initial=-1) + 1)
        self.inherited = self._ids.take(pa.array(heirs, mask=heirs < 0)).combine_chunks()
        has_ended = bears & ~np.isin(then, heirs, kind="table")
        self._ended = paged_array(then[has_ended]), paged_array(now[has_ended])

    def merged(self, ids: pa.ChunkedArray) -> dict[str, str]:
        """The heir of each id that has ended. `ids` has each chain's now."""
        votes = Counter(zip(*(chains.data for chains in self._ended), strict=True))
        heirs = {ended: heir for (ended, heir), _ in reversed(votes.most_common())}
        ended, living = np.fromiter(heirs, int), np.fromiter(heirs.values(), int)
        return dict(zip(values_of(self._ids.take(ended)), values_of(ids.take(living)), strict=True))


def _same_mentions(
    collection: Collection, earlier: Earlier, current: Mapping[str, str]
) -> tuple[np.ndarray, np.ndarray]:
    """For each mention, the earlier one at its place, or -1. For each earlier one, whether it still
    counts: if its text was edited, only an unmoved one that gave a label does."""
    before, count = earlier.chains.mentions, len(earlier.documents)
    numbers = {document.id: number for number, document in enumerate(collection.documents)}
    sources, holds = np.full(len(collection.mentions), -1, np.int32), np.zeros(len(before), bool)
    by_document = members_of(
        np.arange(len(before)), earlier.chains.column("document") + 1, count + 1
    )
    for place, document in enumerate(earlier.documents, start=1):
        if document.id not in current:
            continue
        number, rows = numbers[current[document.id]], by_document[place]
        text, found = collection.documents[number].text, collection.mention_numbers(number)
        is_unedited = text == document.text
        places = rows_at(before, np.array(rows, int), "start", "end", "kind", "gave_label")
        for row, (start, end, kind, gave) in zip(rows, places, strict=True):
            holds[row] = is_unedited or (gave and text[start:end] == document.text[start:end])
            if holds[row] and (mention := found.get(((start, end), kind))) is not None:
                sources[mention] = max(sources[mention], row)
    return sources, holds


def _heirs(now: np.ndarray, then: np.ndarray, bears: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` chains, the earlier one whose id it gets, or -1. The arrays have each
    mention's two chains, and whether it bears the earlier one's label."""
    pairs = then.astype(np.int64) * count + now
    rivals, firsts, bearing = np.unique(pairs[bears], return_index=True, return_counts=True)
    pairs.sort()
    shared = pairs.searchsorted(rivals, "right") - pairs.searchsorted(rivals)
    rivals = rivals[np.lexsort((firsts, -shared, -bearing))]
    rivals = rivals[np.sort(np.unique(rivals // count, return_index=True)[1])]
    chains, best = np.unique(rivals % count, return_index=True)
    heirs = np.full(count, -1, np.int32)
    heirs[chains] = rivals[best] // count
    return heirs
