"""PDF files that have a text layer."""

from collections.abc import Iterator
from pathlib import Path

from corefweave.errors import CorefweaveError
from corefweave.formats.exports import articles_in
from corefweave.formats.records import Format, Options, Record, parsing, shown
from corefweave.storage.progress import log

LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def _records(path: Path, options: Options) -> Iterator[Record]:
    import pypdf  # slow to import

    with parsing("PDF"):
        reader = pypdf.PdfReader(path)
        pages = [page.extract_text().strip() for page in reader.pages]
        title = reader.metadata.title if reader.metadata else None
    if not any(pages):
        raise CorefweaveError("it has no text layer, as if scanned. Run OCR on it first")
    if blank := pages.count(""):
        log.warning("%s: %d of its %d pages have no text layer.", shown(path), blank, len(pages))
    text = "\n".join(filter(None, pages)).translate(LIGATURES)
    return articles_in(text.encode(errors="replace").decode(), title=title and str(title))


PDF = Format((".pdf",), _records, has_columns=False)
