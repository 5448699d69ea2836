import numpy as np
import torch

from corefweave import Document, Mention
from corefweave.components.subtopics.grouping import make_blocks, number_in_order
from corefweave.config import CoherenceSettings
from corefweave.discourse.coherence.graph import (
    CoherenceModel,
    Sentences,
    evaluate_coherence,
    train_coherence,
)
from corefweave.discourse.coherence.orders import (
    Instance,
    borrowed,
    cross_document,
    within_document,
)
from corefweave.nn.devices import device
from corefweave.nn.training import Run
from corefweave.text.collection import Collection

SETTINGS = CoherenceSettings(
    width=16, margin=0.1, epochs=30, batch_size=16, learning_rate=0.01, dropout=0
)


def test_orders_differ_at_one_end(stories):
    collection = Collection(stories)
    subtopics = number_in_order([document.subtopic for document in collection.documents])
    blocks = make_blocks(collection, subtopics, 100)
    within, across = (
        make(collection, blocks, 50, 3, 0) for make in (within_document, cross_document)
    )
    assert len(within) == len(across) == 50
    for better, worse in within + across:
        assert better[1:] == worse[1:] or better[:-1] == worse[:-1]
        assert all(any(collection.sentence_mentions[s] for s in order) for order in (better, worse))
    for better, worse in within:
        assert set(np.diff(better)) == {1} != set(np.diff(worse))
    for order in (order for instance in across for order in instance):
        documents = {collection.sentences[sentence].document for sentence in order}
        assert len(documents) == 2
        assert len({subtopics[document] for document in documents}) == 1


def test_a_borrowed_order_goes_on_as_the_author_of_a_paraphrase_did():
    texts = [
        "Floods closed the old river bridge .\nCars queued .\nBuses stopped .",
        "Heavy floods closed the river bridge today .\nEngineers came .\nRain fell .",
    ]
    mention = Mention(start=7, end=13, kind="event")
    collection = Collection(
        [Document(id="a", text=texts[0], mentions=[mention]), Document(id="b", text=texts[1])]
    )
    instances = borrowed(collection, make_blocks(collection, [0, 0], 100), 20, 2, 0)
    assert [[collection.sentences[s].words[0] for s in order] for order in instances[0]] == [
        ["Floods", "Engineers"],
        ["Floods", "Rain"],
    ]
    assert len(instances) == 1


@torch.no_grad()
def test_the_factored_model_is_the_papers_equation():
    torch.manual_seed(0)
    vectors, has_mention = torch.randn(5, 6), torch.tensor([True, False, False, False, False])
    model = CoherenceModel(6, SETTINGS).eval()
    adjacency = torch.zeros(7, 6, 6)  # [relation, target, source]; node 5 is the document
    adjacency[6] = torch.eye(6)
    for target in range(5):
        adjacency[4 + (target == 0), target, 5] = 1
        for source in range(target):
            adjacency[(0 if source == target - 1 else 2) + (source == 0), target, source] = 1
    adjacency /= adjacency.sum(2, keepdim=True).clamp(min=1)
    states = torch.cat([vectors, vectors.mean(0, keepdim=True)])
    for weights in (
        model.first.weight.view(7, 16, 6),
        torch.stack([w.weight for w in model.second]),
    ):
        states = torch.einsum("rts,si,roi->to", adjacency, states, weights).relu()
    actual = model(
        model.project(Sentences(vectors, has_mention)), has_mention, torch.arange(5)[None]
    )
    torch.testing.assert_close(actual, model.output(states.sum(0)).sigmoid())


def test_the_model_learns_an_order_that_cosines_cannot_see():
    torch.manual_seed(0)
    vectors = torch.randn(300, 4)
    vectors[:, 0] = torch.arange(300) % 3 * 5  # openings, middles and endings
    sentences = Sentences(vectors.to(device()), torch.ones(300, dtype=torch.bool, device=device()))
    instances = [Instance((s, s + 1), (s + 1, s)) for s in range(0, 300, 3)]
    model = train_coherence(sentences, instances[:60], SETTINGS, Run(0))
    accuracy = evaluate_coherence(model, sentences, instances[60:])
    assert accuracy["model"] > 95
    assert accuracy["sentence_cosine"] == 50
