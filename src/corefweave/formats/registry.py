"""The formats that documents are read from, by suffix."""

from corefweave.formats import delimited, json, parquet, plain
from corefweave.formats.records import Format

_FORMATS = plain.PLAIN, delimited.DELIMITED, json.JSON_LINES, json.JSON, parquet.PARQUET
FORMATS: dict[str, Format] = {suffix: form for form in _FORMATS for suffix in form.suffixes}
