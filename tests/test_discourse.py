import numpy as np
import pytest
import torch

from corefweave import Document, read_documents
from corefweave.config import EncoderSettings, ParserSettings
from corefweave.corpora.loading import DEMO_FOLDER
from corefweave.discourse.adversary import Adversary, Decisions, draw
from corefweave.discourse.distances import Distances
from corefweave.discourse.parser import Parser
from corefweave.discourse.parser_training import train_parser
from corefweave.discourse.segmenter import train_segmenter
from corefweave.discourse.treebank import Analysis, evaluate, gold_analysis, parseval
from corefweave.discourse.units import Units
from corefweave.encoders.vectors import Vectors
from corefweave.nn.devices import device
from corefweave.nn.hardware import on_device
from corefweave.nn.training import Run
from corefweave.text.collection import Collection
from corefweave.text.rst import Node, joined, right_branching, shortest_path

SETTINGS = ParserSettings(
    width=32, segmenter_epochs=80, epochs=40, batch_size=8, learning_rate=0.01, dropout=0
)
TREE = [  # ((0 1) (2 (3 4)))
    Node(0, 2, 5, "NS", "elaboration"),
    Node(0, 1, 2, "SN", "attribution"),
    Node(2, 3, 5, "NN", "joint"),
    Node(3, 4, 5, "NS", "causal"),
]


@pytest.fixture
def encode(tiny_encoder, tmp_path):
    settings = EncoderSettings(name=tiny_encoder(), layers=[1], passage_words=0)
    return lambda collection: Vectors(collection, settings, tmp_path)


@pytest.mark.parametrize(
    ("edus", "spans", "top"),
    [
        ((1, 3), [(1, 2), (0, 2), (0, 5), (2, 5), (3, 5), (3, 4)], 2),
        ((4, 2), [(4, 5), (3, 5), (2, 5), (2, 3)], 2),
        ((2, 2), [(2, 3)], 0),
    ],
)
def test_paths_worked_by_hand(edus, spans, top):
    path, found = shortest_path(TREE, *edus)
    assert ([(node.start, node.stop) for node in path], found) == (spans, top)


@pytest.mark.parametrize(
    ("antecedent", "anaphor", "linear", "rhetorical", "lca"),
    [(0, 1, 1, 1, 1), (1, 2, 1, 1, 2), (0, 4, 4, 4, 3), (2, 4, 2, 2, 2), (3, 3, 0, 0, 0)],
)
def test_distances_worked_by_hand(antecedent, anaphor, linear, rhetorical, lca):
    """As dependencies: 1 is the root, with 0 and 2 below it; 3 hangs from 2, and 4 from 3."""
    distances, ends = Distances(TREE), (np.array([antecedent]), np.array([anaphor]))
    assert distances.linear(*ends) == linear
    assert distances.rhetorical(*ends) == rhetorical
    assert distances.lca(*ends) == lca


def test_paragraph_trees_are_joined_to_the_right():
    pair = [Node(0, 1, 2, "NS", "causal")]
    assert joined([pair, [], pair]) == [
        Node(0, 2, 5, "NN", "joint"),
        Node(0, 1, 2, "NS", "causal"),
        Node(2, 3, 5, "NN", "joint"),
        Node(3, 4, 5, "NS", "causal"),
    ]


def test_parseval_worked_by_hand():
    gold = Analysis([range(2)], {0: [0, 3], 1: [0, 2, 6]}, [TREE])
    branching = gold._replace(trees=[right_branching(5, "NS", "elaboration")])
    assert parseval(gold, branching) == {"seg": 100, "span": 75, "nuclearity": 50, "relation": 25}
    sentences = Analysis([range(2)], {0: [0], 1: [0]}, [right_branching(2, "NN", "joint")])
    assert parseval(gold, sentences) == pytest.approx(
        {"seg": 400 / 7, "span": 40, "nuclearity": 0, "relation": 0}
    )


def test_the_segmenter_and_parser_learn_their_training_trees(encode):
    collection = Collection(read_documents(DEMO_FOLDER / "treebank.jsonl"))
    vectors, gold = encode(collection), gold_analysis(collection, range(8))
    segmenter = train_segmenter(vectors, gold.segments, SETTINGS, Run(0))
    parser = train_parser(Units(vectors, gold.segments), gold.texts, gold.trees, SETTINGS, Run(0))
    scores = evaluate(segmenter, parser, vectors, gold, gold)
    assert min(scores["end_to_end"].values()) > 90 > scores["right_branching_gold_edus"]["span"]


def test_a_thousand_edus_and_one_parse_in_one_call(encode):
    collection = Collection([Document(id="d", text="The dam burst because rain fell. " * 500)])
    units = Units(
        encode(collection), {sentence: [0, 3] for sentence in range(500)} | {0: [0], 1: [0, 1, 3]}
    )
    single, long, short = (
        Parser(16, SETTINGS).to(device()).eval().parse(units, [[0], range(500), [2]])
    )
    assert (single, len(short)) == ([], 1)
    assert sorted(node.middle for node in long) == list(range(1, 1000))
    path, top = shortest_path(long, 0, 999)
    assert path[top] == long[0]
    assert len(shortest_path(right_branching(5000, "NN", "joint"), 0, 4999)[0]) == 5001


@on_device("cpu")
def test_the_adversary_draws_splits_by_depth_and_keeps_its_losses_apart():
    trees = [
        [Node(0, 1, 4, "NS", "joint"), Node(1, 3, 4, "NS", "joint"), Node(1, 2, 3, "NS", "joint")]
    ]
    last = torch.tensor([[0.0, 1]] * 3)
    gold = Decisions(torch.eye(3)[[0, 1, 0]], last, last)
    assert draw(trees, gold).tolist() == [[[[1, 0, 0], [0, 0, 1], [0, 1, 0]]] * 2]

    adversary, splits = Adversary(), torch.full((3, 3), 1 / 3, requires_grad=True)
    losses = adversary.losses(trees, gold, gold._replace(splits=splits))
    weights = splits, adversary.judge[0].weight
    gradients = [torch.autograd.grad(loss, weights, allow_unused=True) for loss in losses]
    assert [[result is not None for result in both] for both in gradients] == [
        [True, False],
        [False, True],
    ]
