import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.preprocessing import normalize

from corefweave import Document, Mention
from corefweave.components.agglomeration import agglomerate, components, products
from corefweave.components.linking.linkage import link
from corefweave.components.linking.second_round import Places, second_columns
from corefweave.components.mentions.detector import without_overlaps
from corefweave.components.mentions.training import train_detector
from corefweave.components.pairs.heuristics import lemma_pairs
from corefweave.components.pairs.training import make_samples, training_block
from corefweave.components.resolver.cascade import blend, select_candidates
from corefweave.components.subtopics.grouping import (
    cluster_documents,
    kmeans_documents,
    make_blocks,
    number_in_order,
    share_of_links_kept,
)
from corefweave.config import CandidateSettings, DetectorSettings, EncoderSettings
from corefweave.encoders.vectors import Vectors
from corefweave.nn.training import Run
from corefweave.text.collection import Collection
from corefweave.workflow.configuring import load_config


def table(*rows, block=0):
    pairs = pd.DataFrame(rows, columns=["first", "second", "logit"])
    return pairs.assign(block=block, kind="event", logit=logit(pairs.logit))


def marked(name, text):
    """Each word that follows a star is an event."""
    plain, mentions = "", []
    for word in text.split():
        if word.startswith("*"):
            mentions.append(Mention(start=len(plain), end=len(plain) + len(word) - 1, kind="event"))
        plain += word.lstrip("*") + " "
    return Document(id=name, text=plain, mentions=mentions)


def test_best_first_follows_one_link_where_average_link_weighs_all():
    pairs = table((0, 1, 0.9), (1, 2, 0.7), (2, 3, 0.2))
    assert number_in_order(link(pairs, 5, "best_first", 0.5)) == [0, 0, 0, 1, 2]
    assert number_in_order(link(pairs, 5, "average_link", 0.5)) == [0, 0, 1, 2, 3]
    assert number_in_order(link(pairs, 5, "average_link", 0.3)) == [0, 0, 0, 1, 2]


def test_past_its_limit_agglomeration_still_finds_the_clusters():
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 12, 600)
    rows = np.eye(12)[labels] + 0.05 * rng.standard_normal((600, 12))
    compared = []

    def similarity(tables):
        compared.append(len(tables[0]))
        return products(normalize(tables[0]))

    found = components(600, agglomerate([rows], similarity, 0.5, 40))
    assert found.tolist() == number_in_order(labels)
    assert max(compared) <= 40


def test_of_overlapping_spans_the_likelier_stays():
    ranked = [(2, 3, 1), (0, 2, 1), (3, 3, 0), (0, 1, 0), (4, 4, 0)]
    assert without_overlaps(ranked) == [(2, 3, 1), (0, 1, 0), (4, 4, 0)]


def test_a_teacher_labels_the_sentences_that_are_not_annotated(tiny_encoder, tmp_path):
    """Were they taken to have no mentions, they would outvote the one that is annotated."""
    document = marked("d", "It *burst . " + "It burst . " * 9)
    collection = Collection([document.model_copy(update={"split": "train", "annotated": [(0, 9)]})])
    encoder = EncoderSettings(name=tiny_encoder(), layers=[1], passage_words=0)
    vectors = Vectors(collection, encoder, tmp_path)
    settings = DetectorSettings(
        width=8, epochs=40, taught_epochs=40, batch_size=10, learning_rate=0.02, dropout=0
    )
    detector = train_detector(collection, vectors, vectors, settings, Run(0))
    (found,) = detector.detect(collection, vectors, range(10))
    assert [document.text[m.start : m.end] for m in found] == ["burst"] * 10


def test_a_detected_mention_is_no_example_of_an_unlinked_one(tiny_encoder, tmp_path):
    document = marked("d", "It *burst , *burst , *broke and *burst .")
    chains = zip(document.mentions, ["a", None, "b", "a"], strict=True)
    mentions = [mention.model_copy(update={"chain": chain}) for mention, chain in chains]
    collection = Collection([document.model_copy(update={"mentions": mentions})])
    encoder = EncoderSettings(name=tiny_encoder(), layers=[1], passage_words=0)
    blocks = make_blocks(collection, [0], 20)
    (sample,) = make_samples(collection, blocks, [Vectors(collection, encoder, tmp_path)])
    features, _, linked, _ = training_block(*sample, 0)
    assert features.ends[linked >= 0].tolist() == [[0, 2], [0, 3], [2, 3]]
    assert linked[linked >= 0].tolist() == [0, 1, 0]


def test_an_oversized_subtopic_keeps_like_documents_together(stories):
    collection = Collection(stories)
    blocks = make_blocks(collection, [0] * len(stories), 120)
    places = {
        (collection.documents[collection.mentions[mention].document].subtopic, block.number)
        for block in blocks
        for mention in block.mentions
    }
    assert len(blocks) > 2
    assert len(places) < len({document.subtopic for document in stories}) + len(blocks)


def cut_at(distance, days=None):
    return load_config({}).subtopics.model_copy(update={"distance": distance, "days": days})


def test_subtopics_are_the_stories(stories):
    collection = Collection(stories)
    gold = number_in_order([document.subtopic for document in collection.documents])
    assert cluster_documents(collection, cut_at(0.87)) == gold
    assert len(set(kmeans_documents(collection, 8, 0))) == 8
    assert share_of_links_kept(collection, gold, "event") == 100


def test_links_kept_are_counted_by_pairs(stories):
    collection = Collection(d for d in stories if d.subtopic == "strike")
    assert share_of_links_kept(collection, [0, 1], "entity") == pytest.approx(100 * 2 / 9)


def test_a_collection_on_one_story_stays_whole(stories):
    assert cluster_documents(Collection(stories[:3]), cut_at(0.87)) == [0, 0, 0]


def test_blocks_are_bounded_and_hold_each_mention_once(stories):
    collection = Collection(stories)
    blocks = make_blocks(collection, [0] * len(stories), 30)
    assert max(len(block.mentions) for block in blocks) <= 30
    assert sorted(s for block in blocks for s in block.mentions) == [
        *range(len(collection.mentions))
    ]


def test_the_lemma_filter_needs_a_match_and_overlap():
    text = (
        "Dam *burst . Dam *bursts . Dam *failed . Dam *opened . "
        + "Bubble *burst "
        + " ".join(f"w{n}" for n in range(30))
    )
    collection = Collection([marked("d", text)])
    pairs = lemma_pairs(collection, make_blocks(collection, [0], 100), [("burst", "fail")])
    assert pairs[["first", "second"]].to_numpy().tolist() == [[0, 1], [0, 2], [1, 2]]


def test_settled_pairs_are_read_only_when_they_come_free():
    collection = Collection([marked("d", "It *rose and *fell . It *sank . It *broke .")])
    pairs = table((0, 2, 0.5), (1, 2, 0.99), (0, 3, 0.01), (2, 3, 0.99))
    settings = CandidateSettings(filter="scorer", floor=0.03, per_mention=5)
    assert select_candidates(collection, pairs, settings).asked.to_dict() == {0: True, 1: False}


def test_dates_part_like_stories_and_a_missing_one_parts_nothing(stories):
    def together(*dates):
        pair = [d.model_copy(update={"date": day}) for d, day in zip(stories, dates, strict=False)]
        collection = Collection(pair)
        cuts = (cut / 100 for cut in range(100))
        return 1 - next(
            cut for cut in cuts if cluster_documents(collection, cut_at(cut, 30)) == [0, 0]
        )

    alike = together("2024-01-01", "2024-01-01")
    assert together("2024-01-01", None) == alike > 0.1
    assert together("2024-01-01", "2024-01-16") == pytest.approx(0.75 * alike, abs=0.011)
    assert together("2024-01-01", "2025-01-01") == pytest.approx(0.5 * alike, abs=0.011)


def test_blending_leaves_unread_pairs_alone():
    pairs = table((0, 1, 0.5), (0, 2, 0.5))
    read = table((0, 2, 0.5)).assign(logit=4.0)
    assert blend(pairs, read, {"event": 0.25}).logit.tolist() == [0, 1]


def test_a_walk_parts_two_incidents_where_the_cosine_does_not():
    incidents, lengths = np.repeat([0, 1], 4), np.tile([1, 1, 0.4, 0.4], 2)
    are_one = np.equal.outer(incidents, incidents)
    likeness = np.where(are_one, 0.4, 0.15) * np.outer(lengths, lengths)
    ends = np.column_stack(np.triu_indices(8, 1))
    places = Places(np.arange(8), np.arange(8), likeness=likeness)
    columns = second_columns(places, ends, np.zeros(len(ends), np.float32))
    together, cosines = are_one[*ends.T], likeness[*ends.T]
    assert cosines[together].min() < cosines[~together].max()
    assert np.array_equal(columns["documents' lift in 2 steps"] > 0, together)
