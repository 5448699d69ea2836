"""The formats that documents are read from, by suffix."""

from corefweave.formats import delimited, json, parquet, plain
from corefweave.formats.records import Format

FORMATS: dict[str, Format] = {
    suffix: form
    for form in (
        plain.PLAIN,
        delimited.DELIMITED,
        json.JSON_LINES,
        json.JSON,
        parquet.PARQUET,
    )
    for suffix in form.suffixes
}
