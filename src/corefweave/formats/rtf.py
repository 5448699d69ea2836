"""The text of an RTF file. striprtf reads it, once what it would misread has been rewritten."""

import re
from collections.abc import Iterator

from corefweave.errors import CorefweaveError

# An escaped backslash is matched only so that it is passed over.
_TROUBLE = re.compile(r"\\\\|\\bin(\d+) ?|\\(?:cell|nestcell|fldinst)(?![a-z])|[\x80-\xff]")
_REWRITTEN = {
    r"\cell": r"\par",  # a cell is a paragraph, as in DOCX
    r"\nestcell": r"\par",
    r"\fldinst": r"\fldtype",  # both are hidden, but striprtf shows a link's address in the first
}


def rtf_text(content: bytes) -> str:
    from striprtf.striprtf import rtf_to_text

    if (start := content.find(rb"{\rtf", 0, 100)) < 0:
        raise CorefweaveError("it is not an RTF file, whatever its name says")
    text = rtf_to_text("".join(_rewritten(content[start:].decode("latin-1"))), errors="replace")
    # RTF writes a character past U+FFFF as the two halves of its UTF-16.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _rewritten(rtf: str) -> Iterator[str]:
    """Binary data is dropped, and other bytes are escaped, so that the file's code page applies."""
    position = 0
    while found := _TROUBLE.search(rtf, position):
        yield rtf[position : found.start()]
        position = found.end()
        if found[1]:
            position = min(position + int(found[1]), len(rtf))
        elif found[0].isascii():
            yield _REWRITTEN.get(found[0], found[0])
        else:
            yield rf"\'{ord(found[0]):02x}"
    yield rtf[position:]
