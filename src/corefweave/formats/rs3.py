"""RST trees in the rs3 format of RSTTool and rstWeb."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from corefweave.text.rst import Node, Tree

MULTINUCLEAR = "-multinuc"  # ends such a relation's name, since rs3 gives a name only one type
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class _Part(NamedTuple):
    start: int
    stop: int
    nodes: list[Node]


def read_tree(content: bytes, rename: Callable[[str], str] = str) -> tuple[list[str], Tree]:
    """The EDUs' texts and a binary tree. Several nuclei, or several roots, branch to the right."""
    root = ElementTree.fromstring(content)
    multinuclear = {rel.get("name") for rel in root.iter("rel") if rel.get("type") == "multinuc"}
    segments = {segment: number for number, segment in enumerate(root.iter("segment"))}
    children = defaultdict(list)
    for element in (*segments, *root.iter("group")):
        children[element.get("parent")].append(element)
    order = list(children[None])
    for element in order:  # grows as it goes, so that children follow their parents
        order += children[element.get("id")]

    parts: dict[Element, _Part] = {}
    for element in reversed(order):
        below = sorted(
            (c for c in children[element.get("id")] if c in parts), key=parts.__getitem__
        )
        names = multinuclear if element.get("type") == "multinuc" else {"span"}
        nuclei = [c for c in below if element not in segments and c.get("relname") in names]
        if element in segments:
            core = _Part(segments[element], segments[element] + 1, [])
        elif nuclei:
            core = _join_all([parts[c] for c in nuclei], rename(nuclei[0].attrib["relname"]))
        else:
            continue  # an empty group
        satellites = [child for child in below if child not in nuclei]
        after = [child for child in satellites if parts[child].start >= core.start]
        for child in after:
            core = _join(core, parts[child], "NS", rename(child.attrib["relname"]))
        for child in reversed([child for child in satellites if child not in after]):
            core = _join(parts[child], core, "SN", rename(child.attrib["relname"]))
        parts[element] = core
    tree = _join_all(sorted(parts[top] for top in children[None] if top in parts), "joint").nodes
    if len(tree) != len(segments) - 1:
        raise ValueError("some segments are not in the tree")
    return [segment.text or "" for segment in segments], tree


def _join(left: _Part, right: _Part, nuclearity: str, relation: str) -> _Part:
    if left.stop != right.start:
        raise ValueError(f"a relation skips segment {left.stop + 1}")
    node = Node(left.start, right.start, right.stop, nuclearity, relation)
    return _Part(left.start, right.stop, [node, *left.nodes, *right.nodes])


def _join_all(parts: Sequence[_Part], relation: str) -> _Part:
    joined = parts[-1]
    for part in reversed(parts[:-1]):
        joined = _join(part, joined, "NN", relation)
    return joined


def tree_xml(edus: Sequence[str], tree: Tree) -> bytes:
    root = Element("rst")
    relations, body = SubElement(SubElement(root, "header"), "relations"), SubElement(root, "body")
    tree = [n._replace(relation=n.relation + MULTINUCLEAR * (n.nuclearity == "NN")) for n in tree]
    kinds = {(n.relation, "multinuc" if n.nuclearity == "NN" else "rst") for n in tree}
    for name, kind in sorted(kinds):
        SubElement(relations, "rel", name=name, type=kind)

    elements = {}
    for number, text in enumerate(edus):
        elements[number, number + 1] = SubElement(body, "segment", id=str(number + 1))
        elements[number, number + 1].text = " ".join(_NOT_IN_XML.sub(" ", text).split())
    for node in tree:
        kind = "multinuc" if node.nuclearity == "NN" else "span"
        elements[node.start, node.stop] = SubElement(
            body, "group", id=str(len(elements) + 1), type=kind
        )
    for node in tree:
        group = elements[node.start, node.stop]
        left, right = elements[node.start, node.middle], elements[node.middle, node.stop]
        nucleus, other = (right, left) if node.nuclearity == "SN" else (left, right)
        if node.nuclearity == "NN":
            links = [(nucleus, group, node.relation), (other, group, node.relation)]
        else:
            links = [(nucleus, group, "span"), (other, nucleus, node.relation)]
        for child, parent, relation in links:
            child.attrib |= {"parent": parent.attrib["id"], "relname": relation}
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
