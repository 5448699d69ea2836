"""Documents from what a program has in hand: a list, a dict or a DataFrame."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import pandas as pd
from pydantic_core import PydanticSerializationError, to_jsonable_python

from corefweave.documents import Document, as_documents, check_unique_ids
from corefweave.errors import CorefweaveError
from corefweave.formats.ids import Arrival
from corefweave.formats.inputs import find_column, make_document

Given: TypeAlias = Iterable[str | Document] | Mapping[Any, str] | pd.DataFrame

_HALF_PAIR = re.compile("[\ud800-\udfff]")


def given_documents(given: Given) -> list[Arrival]:
    """A place in a list is no id of the user's, and neither is a DataFrame's row number."""
    if isinstance(given, pd.DataFrame):
        arrivals = list(_rows(given))
    elif isinstance(given, Mapping):
        arrivals = [
            Arrival(make_document(f"The key {name!r}", str(name), text, {}, False), True)
            for name, text in given.items()
        ]
    else:
        items: Any = given if isinstance(given, str | Document) else list(given)
        documents = zip(as_documents(items), items, strict=True)
        arrivals = [Arrival(document, document is item) for document, item in documents]
    arrivals = [arrival._replace(document=_storable(arrival.document)) for arrival in arrivals]
    check_unique_ids(arrival.document for arrival in arrivals if arrival.has_own_id)
    return arrivals


def _storable(document: Document) -> Document:
    """As a file would give it, if it holds NumPy's values or a text cut inside an emoji."""
    try:
        document.model_dump_json()
    except PydanticSerializationError:
        fields = document.model_dump(exclude_unset=True)
        written = json.dumps(fields, ensure_ascii=False, default=_plain)
        return Document.model_validate_json(_HALF_PAIR.sub("\ufffd", written))
    return document


def _rows(frame: pd.DataFrame) -> Iterator[Arrival]:
    """The id is in the column `id`, or else it is the index."""
    columns = dict.fromkeys(map(str, frame.columns))
    text_key, id_key = find_column(columns, "text"), find_column(columns, "id")
    if not text_key or len(columns) < len(frame.columns):
        raise CorefweaveError(
            f"The DataFrame needs one column named 'text', and each other once. It has "
            f"{', '.join(map(str, frame.columns))[:200]}. Use rename(columns=...)."
        )
    values = frame.astype(object).where(frame.notna(), None).set_axis(list(columns), axis=1)
    counts_rows = frame.index.name is None and pd.api.types.is_integer_dtype(frame.index)
    for label, row in zip(frame.index, values.to_dict("records"), strict=True):
        plain = to_jsonable_python(row, bytes_mode="base64", fallback=_plain)
        name, text = plain.pop(id_key, None), plain.pop(text_key)
        document = make_document(
            f"Row {label!r}", str(label) if name is None else name, text, plain, False
        )
        yield Arrival(document, name is not None or not counts_rows)


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
