"""CorefUD's CoNLL-U (Nedoluzhko et al. 2022) as documents.

A document keeps its lines under the key `conllu`, so that its trees, multi-word tokens and empty
nodes are written back as they came. A mention is a run of characters, so one that is only an empty
node is left out, and one in several parts is read as the part with its head. Both are named.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from corefweave.documents import Span
from corefweave.errors import CorefweaveError
from corefweave.formats.conllu import read_brackets
from corefweave.formats.records import Format, Options, Record, read_text, shown
from corefweave.storage.files import digest
from corefweave.storage.progress import log

KEY = "conllu"
ID, FORM, LEMMA, UPOS, HEAD, DEPREL, DEPS, MISC = 0, 1, 2, 3, 6, 7, 8, 9
SAME_AS = "sameas:"  # in a mention's last field: the id that its chain has in an earlier document
_PART = re.compile(r"\[(\d+)/\d+\]$")


class Node(NamedTuple):
    line: int
    cells: list[str]
    span: Span | None  # None for an empty node

    def misc(self, key: str) -> str:
        found = re.search(rf"(?:^|\|){key}=([^|]*)", self.cells[MISC])
        return found[1] if found else ""

    @property
    def is_parsed(self) -> bool:
        """Whether the word has a governor, other than the placeholder that the writer gives it."""
        analysis = self.cells[LEMMA], self.cells[UPOS], self.cells[DEPREL]
        return self.cells[HEAD] != "_" and analysis not in (("_", "X", "root"), ("_", "X", "dep"))


class Layout(NamedTuple):
    text: str
    sentences: list[list[Node]]


def lay_out(lines: Sequence[str]) -> Layout:
    """Words that do not add up to their multi-word token, as in "del", are set apart: "de el"."""
    pieces, size, gap, joined = list[str](), 0, "", dict[str, str]()
    sentences: list[list[Node]] = [[]]
    for number, line in enumerate(lines):
        if line.startswith("#") or not line.strip():
            gap = "\n\n" if line.startswith("# newpar") and pieces else gap
            if not line.strip() and sentences[-1]:
                sentences.append([])
                gap, joined = gap or " ", {}
            continue
        if len(cells := line.split("\t")) != 10 or not re.fullmatch(r"\d+([-.]\d+)?", cells[ID]):
            raise CorefweaveError(f"it is not CoNLL-U, which has ten columns: {line[:60]!r}")
        after = "" if "SpaceAfter=No" in cells[MISC] else " "
        if "-" in cells[ID]:
            first, last = map(int, cells[ID].split("-"))
            rows = lines[number + 1 : number + 2 + last - first]
            words = [form for row in rows for form in row.split("\t")[1:2]]
            inner = "" if "".join(words) == cells[FORM] else " "
            joined = {str(n): inner for n in range(first, last)} | {str(last): after}
        elif "." in cells[ID]:
            sentences[-1].append(Node(number, cells, None))
        else:
            pieces += [gap, cells[FORM]]
            size += len(gap) + len(cells[FORM])
            sentences[-1].append(Node(number, cells, (size - len(cells[FORM]), size)))
            gap = joined.get(cells[ID], after)
    worded = [nodes for nodes in sentences if any(node.span for node in nodes)]
    return Layout("".join(pieces), worded)


def span_of(nodes: Sequence[Node]) -> Span | None:
    spans = [node.span for node in nodes if node.span]
    return (spans[0][0], spans[-1][1]) if spans else None


def head_of(nodes: Sequence[Node]) -> Node | None:
    """The first word that depends on none of the others, where there is a tree."""
    inside = {node.cells[ID] for node in nodes}
    tops = [n for n in nodes if n.span and n.is_parsed and n.cells[HEAD] not in inside]
    return min(tops, key=lambda node: node.cells[UPOS] == "PUNCT", default=None)


def _records(path: Path, options: Options) -> Iterator[Record]:
    content = read_text(path, options)
    declared = re.search(r"^# global\.Entity = (.*)", content, re.MULTILINE)
    fields = (declared[1].strip() if declared else "eid-etype-head-other").split("-")
    pieces = re.split(r"^(?=# newdoc\b)", content, flags=re.MULTILINE)
    parts = [part.rstrip().split("\n") for part in pieces if re.search(r"^[^#\s]", part, re.M)]
    is_labelled, file = "Entity=" in content, digest(content)[:6]
    losses: dict[str, list[str]] = defaultdict(list)
    for number, lines in enumerate(parts, start=1):
        layout, named = lay_out(lines), re.match(r"# newdoc id *= *(.+)", lines[0])
        record: dict[str, Any] = {"text": layout.text, KEY: "\n".join(lines) + "\n"}
        record |= {"id": named[1].strip()} if named else {}
        record["sentences"] = [span_of(nodes) for nodes in layout.sentences]
        if is_labelled:
            # CorefUD's ids hold across a file, and GUM's within a document.
            scope = f"{file}/{number}/" if fields[0] == "GRP" else f"{file}/"
            record |= _labels(layout, fields, scope, losses)
        yield Record(f"document {number}" if parts[1:] or named else "", record)
    for what, chains in losses.items():
        log.warning("%s has %d %s, such as one of %r.", shown(path), len(chains), what, chains[0])


def _labels(
    layout: Layout, fields: Sequence[str], scope: str, losses: dict[str, list[str]]
) -> dict[str, Any]:
    mentions, splits, chains = [], list[tuple[str, str]](), dict[str, str]()
    for nodes in layout.sentences:
        for given, parts in _mentions(nodes, fields):
            chain, every = given[fields[0]], [node for part in parts for node in part]
            place = int(given["head"]) - 1 if given.get("head", "").isdigit() else len(every)
            head = every[place] if place < len(every) and every[place].span else head_of(every)
            if not (span := span_of(next((part for part in parts if head in part), every))):
                losses["mentions of empty nodes alone, which are left out"].append(chain)
                continue
            if parts[1:]:
                losses["discontinuous mentions, read as the part with the head"].append(chain)
            earlier = re.fullmatch(rf"{SAME_AS}(\w+)", given.get("other", ""))
            chains[chain] = scope + (earlier[1] if earlier else chain)
            mention = {"start": span[0], "end": span[1], "kind": "entity", "chain": chains[chain]}
            mention |= {"type": given["etype"]} if given.get("etype") else {}
            mentions.append(mention | ({"head": head.span[0]} if head and head.span else {}))
        for node in nodes:
            splits += re.findall(r"([^<,]+)<([^,]+)", node.misc("Split(?:Ante)?"))
    includes = defaultdict(list)
    for part, whole in splits:
        if part in chains and whole in chains:
            includes[chains[whole]].append(chains[part])
    return {"mentions": mentions} | ({"includes": dict(includes)} if includes else {})


def _mentions(
    nodes: Sequence[Node], fields: Sequence[str]
) -> list[tuple[dict[str, str], list[Sequence[Node]]]]:
    """Each one's fields, and the nodes of its parts."""
    found, latest = [], dict[str, list[Sequence[Node]]]()
    for first, last, values in read_brackets(node.misc("Entity") for node in nodes):
        chain, part = _PART.sub("", values[0]), _PART.search(values[0])
        if part and part[1] != "1" and chain in latest:
            latest[chain].append(nodes[first : last + 1])
        else:
            given = dict(zip(fields, [chain, *values[1:]], strict=False))
            found.append((given, parts := [nodes[first : last + 1]]))
            latest |= {chain: parts} if part else {}
    return found


COREFUD = Format((".conllu",), _records, has_columns=False)
