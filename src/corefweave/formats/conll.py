"""CoNLL-2012 coreference files: a token per line, with its chains in the last column."""

import re
from collections import defaultdict
from pathlib import Path

from corefweave.errors import CorefweaveError
from corefweave.formats.lines import read_lines

_BEGIN = re.compile(r"#\s*begin document\s*(.*)")
_END = re.compile(r"#\s*end document")
_BRACKET = re.compile(r"(\(?)([^()|]+)(\)?)")


def split_documents(path: Path) -> dict[str, list[str]]:
    """The token lines of each document, by its name and part."""
    documents: dict[str, list[str]] = {}
    lines = None
    for number, line in enumerate(read_lines(path), start=1):
        if begin := _BEGIN.match(line):
            name = " ".join(re.sub(r"[();]", " ", begin[1]).split())
            if name in documents:
                raise CorefweaveError(f"{path}, line {number}: document {name!r} begins twice.")
            lines = documents[name] = []
        elif _END.match(line):
            lines = None
        elif line.strip() and not line.startswith("#"):
            if lines is None:
                raise CorefweaveError(
                    f"{path}, line {number} is outside any '#begin document'. "
                    "Give a CoNLL file, or JSON Lines in a file named *.jsonl."
                )
            lines.append(line)
    return documents


def read_mentions(lines: list[str], source: str) -> dict[tuple[int, int], str]:
    """The chain of each (first token, last token).

    As in the reference scorer, a repeated mention counts once, in the chain that began first.
    """
    chains: dict[str, list[tuple[int, int]]] = {}
    unclosed = defaultdict(list)
    for index, line in enumerate(lines):
        for opens, chain, closes in _BRACKET.findall(line.split()[-1]):
            if opens:
                chains.setdefault(chain, [])
                unclosed[chain].append(index)
            if closes:
                if not unclosed[chain]:
                    raise CorefweaveError(f"{source}: token {index + 1} closes unopened {chain}.")
                chains[chain].append((unclosed[chain].pop(), index))
    for chain, starts in unclosed.items():
        if starts:
            raise CorefweaveError(f"{source}: token {starts[0] + 1} opens {chain}, never closed.")
    return {span: chain for chain in reversed(chains) for span in chains[chain]}
