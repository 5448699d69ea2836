import csv
import tempfile
from itertools import pairwise, permutations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corefweave import Document, Mention, read_documents, write_documents
from corefweave.discourse.coherence.bridges import best_paths
from corefweave.discourse.distances import Distances
from corefweave.formats.inputs import InputReader
from corefweave.formats.rs3 import MULTINUCLEAR, read_tree, tree_xml
from corefweave.formats.rucoco import from_markup, to_markup
from corefweave.scoring.metrics import score_chains
from corefweave.text.rst import NUCLEARITIES, RELATIONS, Node, shortest_path

clusterings = st.dictionaries(st.integers(0, 12), st.integers(0, 4), min_size=1)


@st.composite
def documents(draw):
    text = draw(st.text(min_size=1, max_size=30))
    places = [place for place, letter in enumerate(text) if letter.strip()]
    mentions = [
        Mention(start=place, end=place + 1, kind="entity", chain=draw(st.sampled_from("abc")))
        for place in places
    ]
    return Document(id="d", text=text, mentions=mentions)


@st.composite
def trees(draw):
    nodes, waiting = [], [(0, draw(st.integers(1, 20)))]
    while waiting:
        start, stop = waiting.pop()
        if stop - start > 1:
            middle = draw(st.integers(start + 1, stop - 1))
            labels = draw(st.sampled_from(NUCLEARITIES)), draw(st.sampled_from(RELATIONS))
            nodes.append(Node(start, middle, stop, *labels))
            waiting += [(middle, stop), (start, middle)]
    return nodes


@given(documents())
def test_json_lines_round_trip(document):
    with tempfile.TemporaryDirectory() as folder:
        write_documents(path := Path(folder, "a.jsonl"), [document])
        assert read_documents(path) == InputReader().read([path]) == [document]


@given(documents())
def test_rucoco_round_trip(document):
    markup = to_markup(document)
    assert to_markup(from_markup("d", markup)) == markup
    assert sum(map(len, markup["entities"])) == len(document.mentions)


@given(st.lists(st.text("aя😀,;\t\"' \n").map("a{}".format), min_size=1), st.sampled_from(",;\t"))
def test_tables_round_trip(texts, delimiter):
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "a.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows([("id", "text"), *enumerate(texts)])
        assert [document.text for document in InputReader().read([Path(folder)])] == texts


@given(trees())
def test_rs3_round_trip(tree):
    edus = [f"unit <{number}> & é" for number in range(len(tree) + 1)]
    assert read_tree(tree_xml(edus, tree), lambda name: name.removesuffix(MULTINUCLEAR)) == (
        edus,
        tree,
    )


@given(trees(), st.data())
def test_distances_equal_a_walk_through_the_tree(tree, data):
    first, second = sorted(data.draw(st.integers(0, len(tree))) for _ in range(2))
    heads, governor = {(edu, edu + 1): edu for edu in range(len(tree) + 1)}, {}
    for node in reversed(tree):
        pair = heads[node.start, node.middle], heads[node.middle, node.stop]
        head, dependant = pair[::-1] if node.nuclearity == "SN" else pair
        heads[node.start, node.stop] = governor[dependant] = head

    def line(edu):
        return {edu} | (line(governor[edu]) if edu in governor else set())

    path, top = shortest_path(tree, first, second)
    ends = np.array([first]), np.array([second])
    assert Distances(tree).lca(*ends) == len(path) - 1 - top
    assert Distances(tree).rhetorical(*ends) == len(line(first) ^ line(second))


@given(clusterings, clusterings)
def test_swapping_the_sides_swaps_recall_and_precision(key, response):
    one, other = score_chains(key, response), score_chains(response, key)
    for metric in ("muc", "b3", "ceafe", "lea"):
        assert 0 <= one[metric]["recall"] <= 100 + 1e-9
        assert one[metric]["recall"] == pytest.approx(other[metric]["precision"])


@given(clusterings)
def test_chains_match_themselves_under_any_names(key):
    scores = score_chains(key, {mention: f"x{chain}" for mention, chain in key.items()})
    assert [scores[name]["f1"] for name in ("b3", "ceafe", "lea")] == pytest.approx([100] * 3)


@given(st.integers(0, 3), st.integers(0, 10_000))
def test_the_bridge_search_equals_brute_force(size, seed):
    rng = np.random.default_rng(seed)
    coherence = rng.random((8, 8)) + np.eye(8)  # repeating a sentence would pay, were it allowed
    ends = np.array([rng.choice(8, 2, replace=False) for _ in range(10)])
    pools = (rng.random((10, 8)) < 0.6) & (ends[..., None] != np.arange(8)).all(1)
    for path, pair, pool in zip(best_paths(coherence, ends, pools, size), ends, pools, strict=True):
        bridges = permutations(np.flatnonzero(pool), min(size, int(pool.sum())))
        paths = [(a, *bridge, b) for bridge in bridges for a, b in (pair, pair[::-1])]
        assert path == max(
            paths, key=lambda steps: sum(coherence[step] for step in pairwise(steps))
        )
