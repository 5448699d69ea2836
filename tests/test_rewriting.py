import pytest
from made_up import concluded

from corefweave import Document
from corefweave.documents import as_documents
from corefweave.text.collection import Collection
from corefweave.text.lang import ENGLISH
from corefweave.text.lang.base import Referent

ANN, ACME = Referent("Ann Lee", "person", False), Referent("Acme", "organization", False)
OWLS = Referent("the Owls", "organization", True)


@pytest.mark.parametrize(
    ("text", "referent", "expected"),
    [
        ("she left", ANN, "Ann Lee"),
        ("hers won", ANN, "Ann Lee's"),
        ("their coach", OWLS, "the Owls'"),
        ("its plant", ACME, "Acme's"),
        ("she's leaving", ANN, "Ann Lee is"),
        ("she's a judge", ANN, "Ann Lee is"),
        ("she's never been there", ANN, "Ann Lee has"),
        ("she's sold the farm", ANN, "Ann Lee has"),
        ("she'd seen it", ANN, "Ann Lee had"),
        ("she'd go", ANN, "Ann Lee would"),
        ("they're out", OWLS, "the Owls are"),
        ("they will sell", ACME, "Acme"),
        ("she's charged", ANN, None),
        ("she'd put it", ANN, None),
        ("they say so", ACME, None),
        ("they're out", ACME, None),
        ("they both left", OWLS, None),
        ("he or she", ANN, None),
        ("herself", ANN, None),
        ("it fell", ANN, None),
        ("I left", ANN, None),
    ],
)
def test_a_name_takes_a_pronouns_place_only_where_that_is_grammatical(text, referent, expected):
    (sentence,) = Collection([Document(id="d", text=text)]).sentences
    found = ENGLISH.in_place_of(sentence.words, 0, referent, False)
    assert (found and found[0]) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Ann Lee quit. Her deputy thanked her, and she blamed herself.",
            "Ann Lee quit. Ann Lee's deputy thanked Ann Lee, and Ann Lee blamed herself.",
        ),
        (
            "Ann Lee resigned. “She was tired,” an aide said. She’ll rest.",
            "Ann Lee resigned. “She was tired,” an aide said. Ann Lee will rest.",
        ),
        (
            "The Senate met on Monday. It passed the budget.",
            "The Senate met on Monday. The Senate passed the budget.",
        ),
        ("A woman came in. She sat down. It was raining.",) * 2,
    ],
)
def test_resolved_text(model, text, expected):
    assert model.resolve({"a": text}).resolved_texts == {"a": expected}


def test_a_doubtful_pronoun_is_left_alone(model):
    state = model._pipeline.resolve(as_documents(["Ann Lee resigned. She left."]), None)
    state.links["score"] = 0.5
    result = concluded(state, ["0"])
    assert any(len(chain.mentions) == 2 for chain in result.chains)
    assert result.resolved_texts == {"0": "Ann Lee resigned. She left."}
