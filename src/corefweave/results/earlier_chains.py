"""The chains of an earlier result, as far as a later one needs them to keep their ids."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from corefweave.documents import Document
from corefweave.results.labels import shortened
from corefweave.results.store.rows import pieces_at, rows_at, with_column
from corefweave.results.store.schemas import table_of
from corefweave.results.store.store import Store
from corefweave.storage.paging import paged_array, paged_pieces
from corefweave.text.words import composed

COLUMNS = "document", "start", "end", "kind", "chain", "label", "text"  # of a table of mentions
_MENTIONS = {
    **dict.fromkeys(["document", "start", "end"], pa.int32()),
    **dict.fromkeys(["kind", "chain", "label"], pa.large_string()),
    "gave_label": pa.bool_(),
}


class EarlierChains(NamedTuple):
    """A mention has the rows of its `chain` and its `document`, which is -1 if that is lost."""

    mentions: pa.Table  # also with `start`, `end`, `kind`, and whether it `gave_label` to its chain
    chains: pa.Table  # `id` and `label`

    @classmethod
    def read(cls, mentions: Iterable[Sequence], documents: Sequence[Document]) -> Self:
        """From rows of the COLUMNS."""
        numbers = {document.id: number for number, document in enumerate(documents)}
        rows = (
            (numbers.get(name, -1), start, end, kind, chain, label, _gave_label(kind, label, text))
            for name, start, end, kind, chain, label, text in mentions
        )
        table = table_of(rows, _MENTIONS)
        chain_of = paged_array(table["chain"].chunk(0).dictionary_encode().indices.to_numpy())
        named = table.select(["chain", "label"]).rename_columns(["id", "label"])
        firsts = np.unique(chain_of, return_index=True)[1]
        return cls(
            with_column(table, "chain", chain_of).drop_columns("label"),
            paged_pieces(pieces_at(named, firsts), named.schema),
        )

    @classmethod
    def in_store(cls, store: Store, mentions: np.ndarray) -> Self:
        places = rows_at(store.mentions, mentions, "document", "start", "end")
        chains = rows_at(store.chains, store.chain_of[mentions], "kind", "id", "label")
        rows = (
            (store.inputs[row].id, start, end, *chain, store.inputs[row].text[start:end])
            for (row, start, end), chain in zip(places, chains, strict=True)
        )
        return cls.read(rows, store.inputs)

    def column(self, name: str) -> np.ndarray:
        return self.mentions[name].to_numpy()


def _gave_label(kind: str, label: str, words: str) -> bool:
    """Of an event, the label is a phrase around the trigger."""
    return label in shortened(words, len(words)) if kind == "entity" else composed(words) in label
