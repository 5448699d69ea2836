from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import torch
import transformers

from corefweave import CorefweaveError, Document, Mention
from corefweave.components.resolver.cascade import add_texts
from corefweave.components.subtopics.grouping import make_blocks
from corefweave.discourse.coherence.bridges import candidate_pools, median_paths, random_paths
from corefweave.discourse.coherence.choices import Bridger
from corefweave.discourse.coherence.llm import Chooser
from corefweave.discourse.coherence.measures import bertscore, rouge_l
from corefweave.discourse.coherence.nsp import entailment_model
from corefweave.encoders.vectors import Vectors
from corefweave.text.collection import Collection
from corefweave.workflow.configuring import load_config

TEXTS = ["It rose .\nAb .\nCd .\nIt fell .", "It sank .\nAb .\nEf .\nGh ."]


@pytest.fixture(scope="module")
def pile():
    def document(text):
        starts = [text.index(word) for word in ("rose", "fell", "sank") if word in text]
        mentions = [Mention(start=start, end=start + 4, kind="event") for start in starts]
        return Document(id=text, text=text, mentions=mentions)

    return Collection(map(document, TEXTS))


@pytest.fixture
def bridged(pile, tiny_overrides, tmp_path):
    """The texts from "rose" to "fell" and to "sank", by the word that marks each sentence."""
    words = [sentence.words[-2] for sentence in pile.sentences]

    def coherence_of(block, chosen):
        expected = [words[sentence] for sentence in chosen]
        return np.array([[float(a == "sank" or b == "rose") for b in expected] for a in expected])

    def texts(barred=(), kinds=(("event", True),), **settings):
        config = load_config(tiny_overrides | {"bridges": settings})
        vectors = Vectors(pile, config.fast_encoder, tmp_path)
        numbers = {number for number, word in enumerate(words) if word in barred}
        bridger = Bridger(pile, vectors, vectors, config, coherence_of, numbers)
        ends = [sorted([words.index("rose"), words.index(other)]) for other in ("fell", "sank")]
        rows = [(*pair, *kind) for pair in ends for kind in kinds]
        candidates = pd.DataFrame(rows, columns=["early", "late", "kind", "asked"]).assign(block=0)
        table = add_texts(bridger, make_blocks(pile, [0, 0], 100), candidates)
        assert len(table.parsed[0]) == 4
        return [[words[sentence] for sentence in text] for text in table.text]

    return texts


def test_only_pairs_across_documents_get_a_bridge_in_the_better_direction(bridged):
    within, across = bridged(barred=["Cd", "fell", "Ef", "Gh"])
    assert (within, across) == (["rose", "Cd", "fell"], ["sank", "Ab", "rose"])
    assert sorted(bridged(choice="none")[1]) == ["rose", "sank"]


@pytest.mark.parametrize(
    ("asked", "shared", "sizes"),
    [
        ((True, True), True, [2, 2]),
        ((True, False), True, [2, 2]),
        ((False, True), True, [1, 1]),
        ((False, True), False, [2, 1]),
    ],
)
def test_two_sentences_share_the_longer_bridge_that_was_asked_for(bridged, asked, shared, sizes):
    kinds = list(zip(("event", "entity"), asked, strict=True))
    across = bridged(kinds=kinds, shared=shared)[2:]
    assert [len(text) - 2 for text in across] == sizes


def test_neighbours_come_from_each_ends_own_document(bridged):
    _, (first, *bridge, last) = bridged(choice="neighbours")
    assert ({first, last}, bridge) == ({"rose", "sank"}, ["Ab", "Ab"])


@pytest.mark.parametrize("choice", ["coherence", "random", "median", "bertscore", "sbert", "lda"])
def test_every_choice_gives_distinct_sentences_that_are_not_barred(bridged, choice):
    first, *bridge, last = bridged(choice=choice, event=2, barred=["Cd", "Gh"])[1]
    assert {first, last} == {"rose", "sank"}
    assert len(set(bridge)) == 2
    assert set(bridge) <= {"Ab", "Ef", "fell"}


def test_the_pool_is_the_more_alike_half_of_what_is_usable():
    likeness, ends = np.tile([9.0, 9, 8, 1, 5, 7, 3, 2], (8, 1)), np.array([[0, 1]])
    usable = np.isin(np.arange(8), [3, 4, 6, 7])[None]
    assert np.flatnonzero(candidate_pools(likeness, usable, ends)).tolist() == [4, 6]
    assert np.flatnonzero(candidate_pools(likeness, usable, ends, most=1)).tolist() == [4]
    assert (candidate_pools(likeness, usable, ends, share=1) == usable).all()


@pytest.mark.parametrize("size", [0, 1, 2])
def test_the_median_path_has_as_many_better_as_worse(size):
    coherence = np.random.default_rng(size).random((7, 7))
    every = [(0, *inner, 1) for inner in permutations(range(2, 7), size)]
    ranked = sorted(
        [*every, *(path[::-1] for path in every)],
        key=lambda path: coherence[path[:-1], path[1:]].sum(),
    )
    pools = (np.arange(7) > 1)[None]
    assert median_paths(coherence, np.array([[0, 1]]), pools, size) == [ranked[len(every)]]


def test_a_median_of_three_sentences_is_refused():
    with pytest.raises(CorefweaveError, match="2 sentences at most"):
        load_config({"bridges": {"choice": "median", "event": 3}})


def test_a_random_bridge_does_not_depend_on_the_other_pairs():
    ends, pools = np.array([[0, 1], [0, 2], [1, 2]]), np.tile(np.arange(40) > 2, (3, 1))
    together = random_paths(range(40), ends, pools, 2)
    assert random_paths(range(40), ends[2:], pools[2:], 2) == together[2:]
    assert len({path[1:-1] for path in together}) == 3


def test_rouge_l_counts_the_longest_common_subsequence():
    text = "Police shot the man .\nThe man shot police dogs ."
    collection = Collection([Document(id="a", text=text)])
    assert rouge_l(collection, [0, 1]) == pytest.approx(np.array([[1, 4 / 9], [4 / 9, 1]]))


def test_bertscore_is_the_f1_of_greedy_matches(stories, tiny_overrides, tmp_path):
    vectors = Vectors(Collection(stories[:1]), load_config(tiny_overrides).fast_encoder, tmp_path)
    one, other = (vectors[sentence].tokens[1:-1, -1].float() for sentence in (0, 2))
    cosines = torch.cosine_similarity(one[:, None], other, dim=-1)
    recall, precision = cosines.amax(0).mean(), cosines.amax(1).mean()
    expected = float(2 * recall * precision / (recall + precision))
    assert bertscore(vectors, [0, 1, 2])[0, 2] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("family", ["T5", "GPT2"])
def test_the_llm_picks_the_option_whose_letter_it_favours(family, tiny_encoder, tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_encoder())
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = getattr(transformers, f"{family}Config")(
        vocab_size=len(tokenizer), decoder_start_token_id=0, **sizes
    )
    auto = "AutoModelForSeq2SeqLM" if family == "T5" else "AutoModelForCausalLM"
    getattr(transformers, auto).from_config(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    chooser = Chooser(str(tmp_path))
    favour = torch.zeros(len(tokenizer))
    favour[tokenizer.convert_tokens_to_ids(["d", "b", "c"])] = torch.tensor([300.0, 200, 100])
    favour = favour.to(chooser._model.device)
    chooser._model.lm_head.register_forward_hook(lambda module, inputs, logits: logits + favour)
    pools = np.isin(np.arange(6), [2, 4, 5])[None]
    assert chooser.paths(list("uvwxyz"), np.array([[0, 1]]), pools, 2) == [(0, 4, 5, 1)]


def test_an_nli_model_is_read_by_its_entailment_label(pile, tiny_encoder, tmp_path):
    labels = dict(enumerate(["NEUTRAL", "ENTAILMENT", "CONTRADICTION"]))
    auto = transformers.AutoModelForSequenceClassification
    model = auto.from_pretrained(tiny_encoder(), id2label=labels)
    model.classifier.weight.data.zero_()
    model.classifier.bias.data = torch.tensor([1.0, 6, 2]).log()
    model.save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(tiny_encoder()).save_pretrained(tmp_path)
    odds = entailment_model(str(tmp_path))(pile, [(0, 1)]).exp()
    assert odds.item() == pytest.approx(2, abs=0.05)
    with pytest.raises(CorefweaveError, match="no entailment label"):
        entailment_model(tiny_encoder())
