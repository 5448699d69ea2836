"""Filling in what valid CoNLL-U must have, where a text never had it: ids, tags and a tree."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from corefweave.formats.corefud import DEPREL, DEPS, FORM, HEAD, ID, MISC, UPOS

Row = list[str]  # a line's ten cells

_JOINED = "SpaceAfter=No"
_SENTENCE_ID = re.compile(r"#\s*sent_id\s*=?(.*)")
_TEXT = re.compile(r"#\s*text\s*=")


def has_enhanced_graph(conllu: str) -> bool:
    return bool(re.search(r"^\d(?:[^\t\n]*\t){8}\d", conllu, re.MULTILINE))


class Completion:
    """Completes the documents of one file, where all have an enhanced graph or none has."""

    def __init__(self, is_enhanced: bool) -> None:
        self._is_enhanced = is_enhanced
        self._ids: set[str] = set()

    def of(self, lines: Sequence[str], number: int) -> Iterator[str]:
        """The lines of the file's document of that number, with a blank one after each sentence."""
        needs_graph = self._is_enhanced and not has_enhanced_graph("\n".join(lines))
        sentences = list(_sentences(lines))
        for place, (comments, rows) in enumerate(sentences, start=1):
            if place == len(sentences):  # the next document cannot be joined to this one
                last = _tokens(rows)[-1]
                last[MISC] = "|".join(p for p in last[MISC].split("|") if p != _JOINED) or "_"
            _complete_words([row for row in rows if row[ID].isdigit()], needs_graph)
            yield from self._with_id(comments, f"{number}-{place}")
            if not any(map(_TEXT.match, comments)):
                pieces = (row[FORM] + " " * (_JOINED not in row[MISC]) for row in _tokens(rows))
                yield f"# text = {''.join(pieces).strip()}"
            yield from map("\t".join, rows)
            yield ""

    def _with_id(self, comments: Sequence[str], position: str) -> list[str]:
        """A sentence keeps its own id, unless an earlier one has it, as after joining two files."""
        found = next(filter(None, map(_SENTENCE_ID.match, comments)), None)
        name = (re.sub(r"[\s/]+", "_", found[1].strip()) if found else "") or position
        while name in self._ids:
            name = f"{position}-{name}"
        self._ids.add(name)
        line = f"# sent_id = {name}"
        return [line if c == found[0] else c for c in comments] if found else [*comments, line]


def _sentences(lines: Sequence[str]) -> Iterator[tuple[list[str], list[Row]]]:
    """Each sentence's comments and rows. Comments that stand apart go with the next one."""
    comments: list[str] = []
    for _, group in groupby(lines, key=lambda line: not line.strip()):
        block = [line for line in group if line.strip()]
        comments += [line.rstrip() for line in block if line.startswith("#")]
        rows = [line.split("\t") for line in block if not line.startswith("#")]
        if _tokens(rows):
            yield comments, rows
            comments = []


def _tokens(rows: Sequence[Row]) -> list[Row]:
    """The rows that spell the text: multi-word tokens, and the words outside them."""
    tokens, covered = [], 0
    for row in rows:
        if "." not in row[ID] and (last := int(row[ID].split("-")[-1])) > covered:
            tokens.append(row)
            covered = last
    return tokens


def _complete_words(words: Sequence[Row], needs_graph: bool) -> None:
    """X and dep are UD's own labels for a tag and a relation that are not known."""
    has_tree = all(word[HEAD] != "_" for word in words)
    for word in words:
        if not has_tree:
            word[HEAD], word[DEPREL] = ("0", "_") if word is words[0] else (words[0][ID], "_")
        if word[DEPREL] == "_":
            word[DEPREL] = "root" if word[HEAD] == "0" else "dep"
        if word[UPOS] == "_":
            word[UPOS] = "X"
        if needs_graph:
            word[DEPS] = f"{word[HEAD]}:{word[DEPREL]}"
