"""The formats that documents are read from, by suffix."""

from corefweave.formats import corefud, delimited, json, parquet, pdf, plain, web, word, xlsx
from corefweave.formats.records import Format

_FORMATS = (
    plain.PLAIN,
    delimited.DELIMITED,
    json.JSON_LINES,
    json.JSON,
    parquet.PARQUET,
    xlsx.XLSX,
    web.HTML,
    word.DOCX,
    word.RTF,
    pdf.PDF,
    corefud.COREFUD,
)
FORMATS: dict[str, Format] = {suffix: form for form in _FORMATS for suffix in form.suffixes}
