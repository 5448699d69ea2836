"""The labels that a head ranker is trained on, and their variants."""

import numpy as np
import pytest
import torch
import transformers

from corefweave import CorefweaveError, Document, Mention
from corefweave.components.within.head_ranker.network import WindowBatch
from corefweave.components.within.head_ranker.training import variants
from corefweave.components.within.head_ranker.training.annotations import make_examples
from corefweave.components.within.head_ranker.training.edits import Edit, edited
from corefweave.components.within.head_ranker.training.examples import COLUMNS, NEW
from corefweave.components.within.head_ranker.training.name_teacher import NameTeacher, name_ranges
from corefweave.components.within.head_ranker.training.renaming import Renamer
from corefweave.components.within.head_ranker.training.teaching import masked
from corefweave.components.within.head_ranker.training.verdicts import Verdicts, with_verdicts
from corefweave.text.collection import Collection
from corefweave.text.lang import ENGLISH


def example(text, names, chains=()):
    """`names` gives the type of each wording, and `chains` lists wordings that corefer."""

    def spans(wording):
        return [(n, n + len(wording)) for n in range(len(text)) if text.startswith(wording, n)]

    marked = []
    for wording, kind in names.items():  # the longer first
        free = [s for s in spans(wording) if not any(a <= s[0] < b for a, b, _ in marked)]
        marked += [(*span, kind) for span in free]
    mentions = {
        span[1]: Mention(start=span[0], end=span[1], kind="entity", chain=str(number))
        for number, chain in enumerate(chains)
        for wording in reversed(chain)
        for span in spans(wording)
    }
    document = Document(
        id="d", text=text, mentions=[*mentions.values()], annotated=(), names=marked
    )
    return make_examples(Collection([document]), [])[0]


def named(example):
    return [(" ".join(example.words[n.first : n.stop]), n.type) for n in example.names()]


def chain_of(example, word):
    return example.get(example.words.index(word), "chain")


def varied(variant, example):
    """By the words, each result that some seed gives."""
    text = variants.Text(example, ENGLISH)
    results = [edited(example, variant(text, np.random.default_rng(n))) for n in range(200)]
    return {" ".join(result.words): result for result in results}


def test_parties_and_names_before_nouns_are_names_and_classes_are_none():
    text = (
        "The Tory leader told Americans that the Liberal Democrats misled French police and MPs. "
        "He speaks French."
    )
    names = dict.fromkeys(["Tory", "Americans", "Liberal Democrats"])
    labelled = example(text, names, [["MPs"]])
    assert named(labelled) == [
        ("Tory", "organization"),
        ("Liberal Democrats", "organization"),
        ("French", "place"),
    ]
    for word in ("Americans", "MPs"):
        labels = [labelled.get(labelled.words.index(word), n) for n in ("form", "type", "plural")]
        assert labels == ["noun", "person", True]


def test_an_edit_keeps_each_label_on_its_word_and_each_pointer_on_its_target():
    before = example("Ann Lee hired Bo. She paid.", {"Ann Lee": "person", "Bo": "person"})
    before.set(2, agent=1, patient=3)
    after = edited(before, [Edit(0, 2, ["Gam", "Do", "-", "yun"], 1), Edit(1, 3, ["overlaps"])])
    assert after.sentences == [("Gam", "Do", "-", "yun", "hired", "Bo", "."), ("She", "paid", ".")]
    assert named(after) == [("Gam Do - yun", "person"), ("Bo", "person")]
    assert (after.get(4, "agent"), after.get(4, "patient")) == (3, 5)
    assert [after.get(word, "entity") for word in range(4)] == [0, 0, 0, 1]
    assert after.origins.tolist() == [NEW, NEW, NEW, *range(1, 8)]
    assert edited(before, [Edit(3, 4)]).get(2, "patient") is None


def test_a_new_word_in_a_name_leaves_the_name_whole():
    before = example("Norvik Bank fell.", {"Norvik Bank": "organization"})
    after = edited(before, [Edit(1, 2, ["Trust"], 1)])
    assert named(after) == [("Norvik Trust", "organization")]


def test_a_person_is_renamed_throughout_and_keeps_their_gender():
    names = {"Susan Holt": "person", "Peter Marsh": "person", "Linda Oakes": "person"}
    text = "Susan Holt met Peter Marsh and Linda Oakes. Holt left."
    before = example(text, names | {"Holt": "person"}, [["Susan Holt", "Holt"]])
    renamer, firsts = Renamer([before], ENGLISH), set()
    for seed in range(200):
        after = renamer(before, np.random.default_rng(seed))
        full, *_, short = (name for name, _ in named(after))
        assert full.endswith(short) or full.startswith(short)
        assert len({after.get(after.names()[n].head, "chain") for n in (0, -1)} - {None}) == 1
        firsts.add(full.split()[0])
    assert {"Susan", "Linda"} < firsts
    assert "Peter" not in firsts


def test_a_quotation_becomes_a_turn_whose_label_is_its_speaker():
    text = '"I will not resign over this," said Ann Lee on Monday.'
    results = varied(variants.turns, example(text, {"Ann Lee": "person"}, [["I", "Ann Lee"]]))
    assert set(results) == {f"{n} : I will not resign over this ." for n in ("Ann Lee", "ANN LEE")}
    turn = results["ANN LEE : I will not resign over this ."]
    assert named(turn) == [("ANN LEE", "person")]
    assert chain_of(turn, "LEE") == chain_of(turn, "I") == 0


def test_a_firm_is_described_and_goes_on_as_a_noun_or_as_it():
    text = "Veltrano recalled vans. Veltrano said sorry."
    before = example(text, {"Veltrano": "organization"}, [["Veltrano"]])
    pronoun = varied(variants.neuter_pronouns, before)["Veltrano recalled vans . It said sorry ."]
    assert chain_of(pronoun, "It") == chain_of(pronoun, "Veltrano") == 0
    described = [e for e in varied(variants.described, before).values() if len(named(e)) == 1]
    assert described
    for result in described:
        (name,), noun = result.names(), result.words.index("said") - 1
        assert (named(result), result.get(name.head, "start")) == ([("Veltrano", name.type)], 0)
        assert result.words[noun].lower() == result.words[name.first - 1].lower()
        assert (result.get(noun, "form"), result.get(noun, "chain")) == ("noun", 0)


def test_an_office_in_place_of_a_name_is_none_of_the_people_who_are_named():
    names = {"Peter Marsh": "person", "Alan Holt": "person"}
    before = example("Peter Marsh wrote to Alan Holt.", names, [[name] for name in names])
    results = varied(variants.offices, before).values()
    assert {named(result)[0][0] for result in results if len(named(result)) == 1} == set(names)
    for result in results:
        chains = [result.get(word, "chain") for word in range(len(result.words))]
        assert [chain for chain in chains if chain is not None] == [0, 1]


def test_an_office_goes_to_its_holder_and_not_to_the_nearest_person():
    names = dict.fromkeys(["Peter Marsh", "Alan Holt", "Marsh"], "person")
    text = "Peter Marsh wrote to Alan Holt. Marsh said sorry."
    before = example(text, names, [["Peter Marsh", "Marsh"], ["Alan Holt"]])
    results = [e for e in varied(variants.offices, before).values() if e.words.count("Marsh") == 1]
    assert any(
        "Holt" in result.words and " to Alan" not in " ".join(result.words) for result in results
    )
    for result in results:
        noun, title = result.words.index("said") - 1, result.words.index("Peter") - 1
        assert result.words[noun].lower() == result.words[title].lower()
        assert result.get(noun, "chain") == chain_of(result, "Marsh") == 0


@pytest.mark.parametrize(
    ("opening", "office"),
    [
        ("Vice President Ann Lee met Bo Tan.", ("vice", "president")),
        ("Former president Ann Lee met Bo Tan.", None),
        ("Deputy Prime Minister Ann Lee met Bo Tan.", None),
        ("President Ann Lee met President Bo Tan.", None),
        ("Talks with the mayor\n\nAnn Lee met Bo Tan.", None),
    ],
)
def test_a_title_stands_for_a_person_only_if_it_can_mean_nobody_else(opening, office):
    text = variants.Text(example(opening, {"Ann Lee": "person", "Bo Tan": "person"}), ENGLISH)
    assert text.office_of(text.names[0]) == office


def test_a_teacher_describes_only_its_own_heads_and_never_overrules_a_label():
    before = example("Veltrano sued staff", {"Veltrano": "organization"})
    logits = np.array([[-5, -5], [-5, -5], [-5, -5]], np.float32)
    logits[1, COLUMNS["event"]] = logits[2, COLUMNS["entity"]] = 5
    first_classes = np.zeros((3, len(COLUMNS) - COLUMNS["type"]), np.int8)
    after = with_verdicts(before, Verdicts(logits, first_classes, None, None, None))
    assert [after.get(word, "type") for word in range(3)] == ["organization", None, "person"]
    assert [after.get(word, "mood") for word in range(3)] == [None, "asserted", None]


@pytest.mark.parametrize(
    ("tagged", "names"),
    [
        ("Robert/PER Kilroy/PER -/ Silk/PER left/", ["Robert Kilroy - Silk"]),
        ("London/LOC -/LOC based/LOC Acme/", ["London"]),
        ("the/ U/LOC ./LOC S/LOC ./ won/", ["U . S ."]),
        ("at/ Point/MISC Marsh/LOC in/ Oslo/LOC", ["Oslo"]),
    ],
)
def test_tags_become_whole_names(tagged, names):
    words, types = zip(*(pair.split("/") for pair in tagged.split()), strict=True)
    assert [" ".join(words[first:stop]) for first, stop in name_ranges(words, types)] == names


def tagger(folder, encoder, tags):
    """It gives every word the last of the tags."""
    model = transformers.AutoModelForTokenClassification.from_pretrained(
        encoder, id2label=dict(enumerate(tags))
    )
    with torch.no_grad():
        model.classifier.bias[-1] = 50
    model.save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(encoder).save_pretrained(folder)
    return str(folder)


def test_the_name_teacher_marks_sentences_that_have_capitals(tiny_encoder, tmp_path):
    teacher = NameTeacher(
        tagger(tmp_path, tiny_encoder(), ["O", "B-PER", "B-MISC", "B-LOC", "I-ORG"])
    )
    (document,) = teacher.with_names([Document(id="d", text="It fell. Norvik Bank.")])
    assert document.names == [(9, 20, "organization")]


def test_a_tagger_of_other_types_is_refused(tiny_encoder, tmp_path):
    with pytest.raises(CorefweaveError, match="must tag PER, ORG, LOC, MISC"):
        NameTeacher(tagger(tmp_path, tiny_encoder(), ["O", "NOUN"]))


def test_masking_hides_its_share_of_the_words_and_nothing_else():
    torch.manual_seed(0)
    marks = torch.tensor([0, *[3] * 48, 0, 0]).expand(400, -1)
    ids = torch.tensor([1, *[7] * 48, 2, -1]).expand(400, -1)
    hidden = masked(WindowBatch(ids, marks, None), 4, 0.1).ids == 4
    assert not hidden[:, [0, -2, -1]].any()
    assert hidden[:, 1:-2].float().mean() == pytest.approx(0.1, abs=0.01)
