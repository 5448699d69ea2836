"""Writing documents' entities as CorefUD's CoNLL-U, in a form that the UD validator accepts.

An entity's id may not cross documents there. So a chain has a new id in each, and its mentions in
later documents name the first.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from corefweave.documents import Document, Mention
from corefweave.formats.conllu_completion import Completion, has_enhanced_graph
from corefweave.formats.corefud import KEY, MISC, SAME_AS, Node, head_of, lay_out
from corefweave.storage.progress import log
from corefweave.text.collection import Collection
from corefweave.text.lang import Language
from corefweave.text.words import composed

FIELDS = "# global.Entity = eid-etype-head-other"
TYPES = "person place organization animal plant object substance time number abstract event".split()
_REPLACED = re.compile(r"(Entity|SplitAnte|Split|Bridge)=")  # the last names the old chains


def write_corefud(path: Path, documents: Iterable[Document], language: Language) -> None:
    documents, entities = list(documents), _Entities()
    completion = Completion(any(has_enhanced_graph(str(getattr(d, KEY, ""))) for d in documents))
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for number, document in enumerate(documents, start=1):
            lines, sentences = _given(document) or _plain(document, language)
            if sentences:
                _mark(document, sentences, entities, language)
                for node in (node for nodes in sentences for node in nodes):
                    lines[node.line] = "\t".join(node.cells)
                kept = [line for line in lines if not line.startswith(("# newdoc", "# global.Ent"))]
                head = f"# newdoc id = {' '.join(document.id.split())}", FIELDS
                file.write(composed("\n".join([*head, *completion.of(kept, number)])) + "\n")


class _Entities:
    """The id that each chain has in each document, and its one type."""

    def __init__(self) -> None:
        self._ids: dict[tuple[str, str | None], str] = {}
        self._first: dict[str | None, tuple[str, str]] = {}

    def id(self, document: Document, chain: str | None) -> str:
        return self._ids.setdefault((document.id, chain), f"e{len(self._ids) + 1}")

    def fields(self, document: Document, mention: Mention, head: int) -> str:
        name, given = self.id(document, mention.chain), str(getattr(mention, "type", None) or "")
        kind = given.lower() if given.lower() in (*TYPES, "") else "other"
        first, kind = self._first.setdefault(mention.chain, (name, kind))
        return f"{name}-{kind}-{head + 1}" + (f"-{SAME_AS}{first}" if first != name else "")


def heads_in_trees(document: Document, spans: Iterable[tuple[int, int]]) -> Iterator[int | None]:
    """The offset of each span's head, by the trees that the document came with."""
    words = _Words((_given(document) or ([], []))[1])
    for start, end in spans:
        head = head_of(words.covering(start, end))
        yield head.span[0] if head and head.span else None


class _Words:
    def __init__(self, sentences: Sequence[Sequence[Node]]) -> None:
        self._places = [(nodes, n) for nodes in sentences for n, w in enumerate(nodes) if w.span]
        spans = [span for nodes, n in self._places if (span := nodes[n].span)]
        self._starts, self._ends = [span[0] for span in spans], [span[1] for span in spans]

    def covering(self, start: int, end: int) -> Sequence[Node]:
        """With the empty nodes among them, and no further than the first one's sentence."""
        inside = self._places[bisect_right(self._ends, start) : bisect_left(self._starts, end)]
        if not inside:
            return []
        nodes, first = inside[0]
        return nodes[first : max(n for others, n in inside if others is nodes) + 1]


def _given(document: Document) -> tuple[list[str], list[list[Node]]] | None:
    if isinstance(given := getattr(document, KEY, None), str):
        layout = lay_out(lines := given.split("\n"))
        if layout.text == document.text:
            return lines, layout.sentences
    return None


def _plain(document: Document, language: Language) -> tuple[list[str], list[list[Node]]]:
    lines, sentences = list[str](), []
    for sentence in Collection([document], language).sentences:
        sentences.append(nodes := list[Node]())
        for index, (start, end) in enumerate(zip(sentence.offsets, sentence.ends, strict=True)):
            misc = "SpaceAfter=No" if end in sentence.offsets[index + 1 : index + 2] else "_"
            form = " ".join(composed(document.text[start:end]).split())
            nodes.append(Node(len(lines), [str(index + 1), form, *"_______", misc], (start, end)))
            lines.append("")
        lines.append("")
    return lines, sentences


def _mark(
    document: Document, sentences: Sequence[Sequence[Node]], entities: _Entities, language: Language
) -> None:
    placed, includes = list(_placed(document, _Words(sentences))), dict(document.includes or {})
    chains = {mention.chain for mention, _ in placed}
    opening, closing, whole, splits = (defaultdict[int, list[str]](list) for _ in range(4))
    for mention, nodes in placed:
        name, first = entities.id(document, mention.chain), nodes[0].line
        head = _head(nodes, getattr(mention, "head", None), language)
        if nodes[1:]:
            opening[first].append(f"({entities.fields(document, mention, head)}")
            closing[nodes[-1].line].insert(0, f"{name})")
        else:
            whole[first].append(f"({entities.fields(document, mention, head)})")
        given = dict.fromkeys(includes.pop(mention.chain or "", ()))
        parts = [part for part in given if part in chains and part != mention.chain]
        splits[first] += [f"{entities.id(document, part)}<{name}" for part in parts if parts[1:]]
    for node in (node for nodes in sentences for node in nodes):
        opens, closes, alone = opening[node.line], closing[node.line], whole[node.line]
        # A mention of one word is the innermost: after those that open, or before those that close.
        brackets = [*closes, *opens, *alone] if opens else [*alone, *closes]
        added = {"Entity": "".join(brackets), "SplitAnte": ",".join(splits[node.line])}
        misc = [part for part in node.cells[MISC].split("|") if not _REPLACED.match(part)]
        misc = [*(f"{key}={value}" for key, value in added.items() if value), *misc]
        node.cells[MISC] = "|".join(part for part in misc if part != "_") or "_"


def _placed(document: Document, words: _Words) -> Iterator[tuple[Mention, Sequence[Node]]]:
    """The entity mentions that the format can hold, with their nodes, the outermost first."""
    found = ((m, words.covering(m.start, m.end)) for m in document.mentions or ())
    covering = [(mention, nodes) for mention, nodes in found if nodes and mention.kind == "entity"]
    covering.sort(
        key=lambda pair: (pair[1][0].line, -pair[1][-1].line, pair[0].start, -pair[0].end)
    )
    previous, open_ends = None, defaultdict[str | None, list[int]](list)
    for mention, nodes in covering:
        first, last, ends = nodes[0].line, nodes[-1].line, open_ends[mention.chain]
        while ends and ends[-1] < first:
            ends.pop()
        if ends and ends[-1] < last:
            log.warning(
                "The CoNLL-U leaves out %r in %s: it crosses another mention of its chain.",
                document.text[mention.start : mention.end][:60],
                document.id,
            )
        elif (first, last) != previous:
            previous = first, last
            ends.append(last)
            yield mention, nodes


def _head(nodes: Sequence[Node], given: object, language: Language) -> int:
    at_given = (n for n in nodes if n.span and isinstance(given, int) and given in range(*n.span))
    head = next(at_given, None) or head_of(nodes)
    return nodes.index(head) if head else language.phrase_head([n.cells[1] or "_" for n in nodes])
