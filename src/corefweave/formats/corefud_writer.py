"""Writing documents' entities as CorefUD's CoNLL-U. A chain has one id in the whole file."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from corefweave.documents import Document
from corefweave.formats.corefud import KEY, MISC, Node, head_of, lay_out
from corefweave.text.collection import Collection
from corefweave.text.lang import Language
from corefweave.text.words import composed

FIELDS = "# global.Entity = eid-etype-head-other"
_REPLACED = re.compile(r"(Entity|SplitAnte|Split|Bridge)=")  # the last names the old chains


def write_corefud(path: Path, documents: Iterable[Document], language: Language) -> None:
    ids: dict[str | None, str] = defaultdict(lambda: f"e{len(ids) + 1}")
    types: dict[str | None, str] = {}
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for number, document in enumerate(documents, start=1):
            lines, sentences = _given(document) or _plain(document, number, language)
            if sentences:
                _mark(document, sentences, ids, types, language)
                for node in (node for nodes in sentences for node in nodes):
                    lines[node.line] = "\t".join(node.cells)
                kept = (line for line in lines if not line.startswith(("# newdoc", "# global.Ent")))
                head = f"# newdoc id = {' '.join(document.id.split())}", FIELDS
                file.write("\n".join([*head, *kept]).rstrip() + "\n\n")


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


def _plain(
    document: Document, number: int, language: Language
) -> tuple[list[str], list[list[Node]]]:
    collection, lines, sentences = Collection([document], language), list[str](), []
    for place, sentence in enumerate(collection.sentences):
        text = " ".join(composed(collection.sentence_text(place)).split())
        lines += [f"# sent_id = {number}-{place + 1}", f"# text = {text}"]
        sentences.append(nodes := list[Node]())
        for index, (start, end) in enumerate(zip(sentence.offsets, sentence.ends, strict=True)):
            misc = "SpaceAfter=No" if sentence.offsets[index + 1 : index + 2] == (end,) else "_"
            form = " ".join(composed(document.text[start:end]).split())
            nodes.append(Node(len(lines), [str(index + 1), form, *"_______", misc], (start, end)))
            lines.append("")
        lines.append("")
    return lines, sentences


def _mark(
    document: Document,
    sentences: Sequence[Sequence[Node]],
    ids: dict[str | None, str],
    types: dict[str | None, str],
    language: Language,
) -> None:
    """Mentions that end at a word close before any opens there, the innermost first."""
    words, includes = _Words(sentences), dict(document.includes or {})
    brackets: dict[int, list[tuple[tuple, str]]] = defaultdict(list)
    splits: dict[int, list[str]] = defaultdict(list)
    seen = set()
    for mention in sorted(document.mentions or (), key=lambda m: (m.start, -m.end)):
        nodes = words.covering(mention.start, mention.end) if mention.kind == "entity" else []
        if not nodes or (ends := (nodes[0].line, nodes[-1].line)) in seen:
            continue
        seen.add(ends)
        kind = re.sub(r"\W+", "_", str(getattr(mention, "type", None) or ""))
        name, head = ids[mention.chain], _head(nodes, getattr(mention, "head", None), language)
        opening = f"({name}-{types.setdefault(mention.chain, kind)}-{head + 1}"
        if nodes[1:]:
            brackets[ends[0]].append(((1, -ends[1]), opening))
            brackets[ends[1]].append(((0, -ends[0]), f"{name})"))
        else:
            brackets[ends[0]].append(((2, 0), f"{opening})"))
        parts = includes.pop(mention.chain or "", ())
        splits[ends[0]] += [f"{ids[part]}<{name}" for part in parts if parts[1:]]
    for node in (node for nodes in sentences for node in nodes):
        misc = [part for part in node.cells[MISC].split("|") if not _REPLACED.match(part)]
        added = {
            "Entity": "".join(text for _, text in sorted(brackets[node.line])),
            "SplitAnte": ",".join(splits[node.line]),
        }
        misc = [*(f"{key}={value}" for key, value in added.items() if value), *misc]
        node.cells[MISC] = "|".join(part for part in misc if part != "_") or "_"


def _head(nodes: Sequence[Node], given: object, language: Language) -> int:
    at_given = (n for n in nodes if n.span and isinstance(given, int) and given in range(*n.span))
    head = next(at_given, None) or head_of(nodes)
    return nodes.index(head) if head else language.phrase_head([n.cells[1] or "_" for n in nodes])
