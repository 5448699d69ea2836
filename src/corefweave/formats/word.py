"""Word's documents, as DOCX or RTF."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from corefweave.formats.exports import articles_in
from corefweave.formats.records import Format, Options, Record, check_unpacked_size, parsing
from corefweave.formats.rtf import rtf_text


def _docx_records(path: Path, options: Options) -> Iterator[Record]:
    import docx  # slow to import

    with parsing("DOCX"):
        check_unpacked_size(path)
        document = docx.Document(str(path))
        # In order, with those of tables and text boxes, and with tracked insertions.
        paragraphs = map(_text, document.element.body.xpath(f".//w:p[not({_REPEATED})]"))
        text = "\n\n".join(paragraph for paragraph in paragraphs if paragraph.strip())
        return articles_in(text, path, title=document.core_properties.title)


_REPEATED = "ancestor::*[local-name() = 'Fallback']"  # a text box again, for older programs


def _text(paragraph: Any) -> str:
    depth = len(paragraph.xpath("ancestor-or-self::w:p"))
    runs = f".//w:r[count(ancestor::w:p) = {depth} and not(ancestor::w:moveFrom)]"
    return "".join(run.text for run in paragraph.xpath(runs))


def _rtf_records(path: Path, options: Options) -> Iterator[Record]:
    with parsing("RTF"):
        return articles_in(rtf_text(path.read_bytes()), path)


DOCX = Format((".docx",), _docx_records, has_columns=False)
RTF = Format((".rtf",), _rtf_records, has_columns=False)
