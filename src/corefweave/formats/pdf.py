"""PDF files that have a text layer."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from corefweave.errors import CorefweaveError
from corefweave.formats.exports import articles_in, is_export
from corefweave.formats.records import Format, Options, Record, parsing, shown
from corefweave.formats.unwrapping import Unwrapper
from corefweave.storage.progress import log

LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
MARGIN_LINES = 2  # at the top and bottom of a page, where running heads and page numbers stand
PARAGRAPH_GAP = 1.3  # times the usual distance between lines
HEAD_GAP = 2  # times its type size, between a running head and the text
_BOLD = re.compile(r"bold|black|-medi|cmbx", re.IGNORECASE)  # in a font's name


class Line(NamedTuple):
    text: str
    size: float
    is_bold: bool
    height: float  # on the page


def _records(path: Path, options: Options) -> Iterator[Record]:
    import pypdf  # slow to import

    with parsing("PDF"):
        reader = pypdf.PdfReader(path)
        pages = [_lines(page) for page in reader.pages]
        title = reader.metadata.title if reader.metadata else None
    if not any(pages):
        raise CorefweaveError("it has no text layer, as if scanned. Run OCR on it first")
    if blank := pages.count([]):
        log.warning("%s: %d of its %d pages have no text layer.", shown(path), blank, len(pages))
    # An export's fields repeat from page to page as running heads do, but are needed.
    if not is_export(text := _text(pages)):
        text = _text(_without_running_heads(pages))
    unwrapper = Unwrapper(text)
    for place, content in articles_in(text, path, title=title and str(title)):
        assert isinstance(content, dict)
        yield Record(place, content | {"text": unwrapper.unwrap(content["text"])})


def _lines(page: Any) -> list[Line]:
    pieces: list[list[Line]] = [[]]

    def visit(text: str, outer: Any, inner: Any, font: Any, size: float) -> None:
        """`outer` and `inner` are the matrices of the page and of the text."""
        scaled = size * math.hypot(*inner[2:4]) * math.hypot(*outer[2:4])
        height = inner[4] * outer[1] + inner[5] * outer[3] + outer[5]
        is_bold = bool(font and _BOLD.search(str(font.get("/BaseFont"))))
        for number, piece in enumerate(text.split("\n")):
            pieces.extend([[]] if number else [])
            pieces[-1].append(Line(piece, scaled, is_bold, height))

    page.extract_text(visitor_text=visit)
    return [_joined(line) for line in pieces if any(piece.text.strip() for piece in line)]


def _joined(pieces: Sequence[Line]) -> Line:
    """The line has the size and height of its longest piece, and is bold only if all of it is."""
    text = " ".join("".join(piece.text for piece in pieces).split()).translate(LIGATURES)
    text = text.replace("-\xad\u2010", "-")  # one hyphen, as macOS's PDF fonts spell it
    return max(pieces, key=lambda piece: len(piece.text.strip()))._replace(
        text=text.encode(errors="replace").decode(),
        is_bold=all(piece.is_bold for piece in pieces if piece.text.strip()),
    )


def _without_running_heads(pages: Sequence[list[Line]]) -> list[list[Line]]:
    """Those lines stand apart, at one height on many pages, and differ only in their numbers."""

    def key(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "0", line.text), round(line.height)

    margins = [{*page[:MARGIN_LINES], *page[-MARGIN_LINES:]} for page in pages]
    counts = Counter(key(line) for lines in margins for line in lines)
    least = max(2, len(pages) / 3)  # left and right pages may differ
    kept = []
    for page, lines in zip(pages, margins, strict=True):
        repeated = {line for line in lines if counts[key(line)] >= least}
        others = [line.height for line in page if line not in repeated]
        heads = {r for r in repeated if all(abs(r.height - h) > HEAD_GAP * r.size for h in others)}
        kept.append([line for line in page if line not in heads])
    return kept


def _text(pages: Sequence[list[Line]]) -> str:
    """The lines, with a blank one wherever the type or the spacing shows a new paragraph."""
    lines = [line for page in pages for line in page]
    drops = Counter(round(a.height - b.height) for a, b in pairwise(lines) if a.height > b.height)
    # The smallest distance that is common: short paragraphs may make theirs the commonest.
    usual = min(
        (d for d, n in drops.items() if d and 3 * n >= max(drops.values())), default=math.inf
    )
    parts = [line.text for line in lines[:1]]
    for above, line in pairwise(lines):
        is_resized = not math.isclose(above.size, line.size, rel_tol=0.08)
        is_spaced = above.height - line.height > PARAGRAPH_GAP * max(usual, line.size * 1.2)
        is_set_off = (is_spaced or above.is_bold != line.is_bold) and not line.text[0].islower()
        parts += ["\n\n" if is_resized or is_set_off else "\n", line.text]
    return "".join(parts)


PDF = Format((".pdf",), _records, has_columns=False)
