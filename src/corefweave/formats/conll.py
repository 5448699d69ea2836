"""CoNLL-2012 coreference files: a token per line, with its chains in the last column."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

from corefweave.errors import CorefweaveError
from corefweave.formats.records import read_lines
from corefweave.formats.result_files import CONLL_HEADER
from corefweave.storage.files import file_name, replacing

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


class Tokenised(NamedTuple):
    id: str
    words: Sequence[str]
    sentences: Sequence[range]  # of words
    mentions: Sequence[tuple[int, int, int]]  # the first word, the last and the chain's number


def write_conll(path: Path, documents: Iterable[Tokenised]) -> None:
    """The collection is one CoNLL document, since the reference scorer links only inside one."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.write(CONLL_HEADER)
        for document in documents:
            marks, name = _marks(document.mentions, len(document.words)), file_name(document.id)
            for position, run in enumerate(document.sentences):
                some = slice(run.start, run.stop)
                columns = (
                    repeat(f"{name}\t{position}"),
                    _numerals(len(run)),
                    document.words[some],
                    marks[some],
                )
                file.write("\n".join(map("\t".join, zip(*columns, strict=False))) + "\n\n")
        file.write("#end document\n")


@cache
def _numerals(count: int) -> list[str]:
    return list(map(str, range(count)))


def _marks(spans: Sequence[tuple[int, int, int]], size: int) -> list[str]:
    """Closings come first, or they would pass for those of a mention that opens at that token."""
    closings = [(last, f"{chain})") for first, last, chain in spans if first < last]
    openings = [(first, f"({chain}" + ")" * (first == last)) for first, last, chain in spans]
    marks = ["-"] * size
    for token, mark in (*closings, *openings):
        marks[token] = mark if marks[token] == "-" else f"{marks[token]}|{mark}"
    return marks
