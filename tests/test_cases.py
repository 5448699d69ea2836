"""The default model on short texts whose answer any reader knows. The cases are model-labelled."""

import json
import unicodedata
from pathlib import Path

import pytest

from corefweave import CorefweaveError, Document, Mention, load

CASES = [
    json.loads(line) for line in Path(__file__).with_name("cases.jsonl").read_text().splitlines()
]
# What the packaged weights get wrong. Training mends these, and a rule for one case does not.
KNOWN_ERRORS = {
    "fast-two-men": "the ranker gives 'He' to the first man",
    "fast-subsidiary-description": "the ranker finds no antecedent for 'the brokerage'",
    "fast-company-names": "the short name shares no context with the full one",
    "accurate-company-names": "the short name shares no context with the full one",
    "accurate-hypothetical": "the ranker takes the verb after 'if' for asserted",
    "accurate-i-my-myself": "the ranker takes an emphatic 'myself' for no mention",
}


@pytest.fixture(scope="module")
def model():
    return load()


@pytest.fixture(scope="module", params=["fast", "accurate"])
def either(request, model):
    return model if request.param == "fast" else request.getfixturevalue("accurate")


def chain_at(result, document, start, kind="entity"):
    """That of the shortest mention over the offset."""
    covering = [
        (mention.end - mention.start, chain.id, chain)
        for chain in result.chains
        for mention in chain.mentions
        if chain.kind == kind
        and mention.document == document
        and mention.start <= start < mention.end
    ]
    return min(covering)[2] if covering else None


def chain_of(result, word, document=0, kind="entity"):
    found = chain_at(result, str(document), result.documents[document].text.index(word), kind)
    assert found, f"{word!r} is no mention"
    return found


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_case(either, case, request):
    if reason := KNOWN_ERRORS.get(request.node.callspec.id):
        request.applymarker(pytest.mark.xfail(reason=reason, raises=AssertionError))
    result = either.resolve([Document(**document) for document in case["documents"]])
    for pair in case["same"]:
        one, other = (chain_at(result, name, start, case["kind"]) for name, start, _ in pair)
        assert one is not None
        assert one == other
    for pair in case["apart"]:
        one, other = (chain_at(result, name, start, case["kind"]) for name, start, _ in pair)
        assert one is None or one != other


def test_mentions_are_typed_and_nest_and_an_empty_it_is_none(model):
    text = "It is raining in Oslo. Ann Lee said on Monday that her deputy had joined Norvik Bank."
    (document,) = model.resolve([text]).documents
    types = {text[m.start : m.end]: m.type for m in document.mentions}
    wanted = {"Oslo": "place", "Ann Lee": "person", "Monday": "time", "her": "person"}
    wanted |= {"her deputy": "person", "Norvik Bank": "organization", "said": "reporting"}
    assert wanted.items() <= types.items()
    assert "It" not in types


def test_a_users_mentions_and_types_come_back_alone_and_untouched(model):
    text = "Ann Lee resigned from the bank. The bank thanked her."
    mentions = [
        Mention(start=0, end=3, kind="entity", type="boss"),
        Mention(start=49, end=52, kind="entity"),
    ]
    (document,) = model.resolve([Document(id="d", text=text, mentions=mentions)]).documents
    assert [(m.start, m.end, m.type) for m in document.mentions] == [
        (0, 3, "boss"),
        (49, 52, "person"),
    ]
    assert len({mention.chain for mention in document.mentions}) == 1


@pytest.mark.parametrize(
    "text",
    [
        "Marie Curie and Pierre Curie lived in Paris. They married in 1895.",
        "John met Mary. They left.",
    ],
)
def test_they_includes_two_people_named_before(model, text):
    result = model.resolve([text])
    labels = {chain.id: chain.label for chain in result.chains}
    parts = result.documents[0].includes[chain_of(result, "They").id]
    assert {labels[part].split()[0] for part in parts} in ({"Marie", "Pierre"}, {"John", "Mary"})


def test_a_long_text_keeps_its_people_apart_and_finds_the_first_again(model):
    given = "Alan Brian Colin Derek Edgar Frank Gordon Henry Ivan James".split()
    names = [
        f"{first} {last}"
        for last in "Ashwick Bromley Corrin Dunmore Elwood Farrow".split()
        for first in given
    ]
    paragraphs = [f"{name} runs a shop in the town. He opened it ten years ago." for name in names]
    result = model.resolve(["\n\n".join([*paragraphs, f"{names[0]} has now retired."])])
    chains = {chain_of(result, name).id: name for name in names}
    assert len(chains) == 60
    assert chain_of(result, names[0]) == chain_of(result, f"{names[0]} has now")


def test_a_person_has_one_chain_whatever_the_story_or_the_accents(model):
    texts = [
        "Renée Dalmor opened a school in Valmora. Ms Dalmor said that she was proud.",
        unicodedata.normalize("NFD", "The singer Renée Dalmor won a prize for her album."),
        "A court fined Renee Dalmor for speeding. Her brother Paul Dalmor paid.",
    ]
    result = model.resolve(texts)
    chain = chain_of(result, "Dalmor")
    assert (chain.label, chain.type, len(chain.documents)) == ("Renée Dalmor", "person", 3)
    assert chain_of(result, "Paul", 2) != chain


def test_document_scope_links_only_within_and_refuses_events():
    model = load(scope="document")
    result = model.resolve(["Ann Lee resigned. She left.", "Ann Lee came back."])
    assert {(chain.kind, len(chain.documents)) for chain in result.chains} == {("entity", 1)}
    assert chain_of(result, "She") == chain_of(result, "Lee")
    with pytest.raises(CorefweaveError, match="entities only"):
        model.resolve(
            [Document(id="d", text="It fell", mentions=[Mention(start=3, end=7, kind="event")])]
        )


def test_an_event_has_who_where_and_when_or_else_its_articles_date(model):
    texts = ["Police arrested Colin Drayforth in Ashby on Monday.", "Greta Holmby resigned."]
    result = model.resolve(
        [Document(id=str(n), text=t, date="2024-05-08") for n, t in enumerate(texts)]
    )
    arrest, resignation = (
        chain_of(result, "arrested", 0, "event"),
        chain_of(result, "resigned", 1, "event"),
    )
    assert chain_of(result, "Drayforth").id in arrest.participants
    assert (arrest.place, arrest.when) == (chain_of(result, "Ashby").id, "2024-05-06")
    assert (resignation.label, resignation.place, resignation.when) == (
        "Greta Holmby resigned",
        None,
        "2024-05-08",
    )
    assert (arrest.is_when_inferred, resignation.is_when_inferred) == (False, True)


@pytest.mark.parametrize(
    ("text", "trigger", "day"),
    [
        ("Yesterday, the party held a vote in Ashby.", "held", "2024-05-07"),
        ("Authorities on Monday arrested twelve people.", "arrested", "2024-05-06"),
        ("The storm reached the islands earlier today.", "reached", "2024-05-08"),
        ("The union has refused all talks since last Monday.", "refused", None),
        ("On May 3, 2024 Ann Lee resigned.", "resigned", "2024-05-03"),
        ("Wednesday, May 8, 2024 Police arrested Colin Drayforth.", "arrested", None),
        ("LONDON, Wednesday - Police arrested Colin Drayforth.", "arrested", None),
        ("Ann Lee joined the Sunday Times.", "joined", None),
        ("Ann Lee criticised USA Today.", "criticised", None),
        ("The trial will open on Monday.", "trial", "2024-05-13"),
        ("Her inquiry into the flood opens in June.", "inquiry", "2024-06"),
        ("The trial opened in June.", "trial", "2023-06"),
    ],
)
def test_a_day_goes_to_the_verb_of_its_clause(model, text, trigger, day):
    result = model.resolve([Document(id="0", text=text, date="2024-05-08")])
    event = chain_of(result, trigger, kind="event")
    assert (None if event.is_when_inferred else event.when) == day


@pytest.mark.parametrize(
    ("template", "trigger", "one", "other"),
    [
        ("Ashby celebrated a win over {} in the cup.", "win", "France", "Italy"),
        pytest.param(
            *("Ashby celebrated a {} win in the cup.", "win", "2-0", "4-1"),
            marks=pytest.mark.xfail(reason="they score near the threshold", raises=AssertionError),
        ),
        ("Ann Lee will run at the {} Championships.", "Championships", "European", "Nordic"),
    ],
)
def test_like_words_for_two_happenings_stay_apart(model, template, trigger, one, other):
    lead = "The Ashby club faces a hard week, its coach said. "
    texts = [lead + template.format(one), lead + template.format(other)]
    texts.append(f"Fans of the Ashby club are worried. {template.format(one)}")
    result = model.resolve(texts)
    first, second, third = (chain_of(result, trigger, n, "event") for n in range(3))
    assert first == third != second


def test_news_leads_and_pasted_background_is_minor(model):
    background = "Norvik Bank, which sponsors the Ashby regatta, has its seat in Oslo."
    texts = [
        f"Police arrested Colin Drayforth in Ashby. He is a director. {background}",
        f"Colin Drayforth was arrested in Ashby by police. Nobody would comment. {background}",
    ]
    result = model.resolve(texts)
    arrest, pasted = (chain_of(result, word, kind="event") for word in ("arrested", "sponsors"))
    assert len(arrest.documents) == len(pasted.documents) == 2
    assert (arrest.is_minor, pasted.is_minor) == (False, True)


def test_stories_have_titles_and_count_a_copy_once(model, stories):
    copy = Document(id="copy", text=stories[0].text, title="Again")
    dam = [Document(id=d.id, text=d.text, title="The dam") for d in stories[:3]]
    result = model.resolve([*dam, copy, Document(id="other", text="Norvik Bank bought Tessel.")])
    story, other = result.stories
    assert (story.title, story.duplicates, len(story.documents)) == ("The dam", ("copy",), 4)
    assert other.title == "Norvik Bank bought Tessel."
    leading = next(chain for chain in result.chains if chain.id == story.entities[0])
    assert (len(leading.documents), leading.independent_documents) == (4, 3)


def test_a_place_is_neither_another_nor_an_organization_with_its_name(model):
    text = (
        "Sales rose in the US and fell in the UK. The UK is now behind the US. Growth in America "
        "was slow, but South America grew. Tennis Australia moved the final out of Australia."
    )
    result = model.resolve([text])
    for one, other in (
        ("US", "UK"),
        ("America was", "America grew"),
        ("Australia m", "Australia."),
    ):
        assert chain_of(result, one) != chain_of(result, other)


def test_a_capital_in_a_headline_makes_no_name(model):
    texts = [
        "Gunman Robs Ashby Bank\n\nA gunman robbed a bank in Ashby. The gunman fled with cash.",
        "Gunman Wounds Valmora Judge\n\nJudge Ines Calder was wounded by a gunman during a trial.",
    ]
    result = model.resolve(
        [Document(id=str(n), text=t, date=f"202{n}-01-01") for n, t in enumerate(texts)]
    )
    assert chain_of(result, "Gunman") != chain_of(result, "Gunman", 1)


def test_a_names_type_is_read_from_its_sentence(either):
    text = (
        "The carmaker Veltrano raised its prices. Ann Lee, an analyst at Brennock, was surprised. "
        "The Liberal Democrats called for an inquiry."
    )
    result = either.resolve([text])
    types = [chain_of(result, name).type for name in ("Veltrano", "Brennock", "Democrats")]
    assert types == ["organization"] * 3


@pytest.mark.parametrize(
    "name", ["Gam Do-yun", "Robert Kilroy-Silk", "Margaret (Peggy) Dunmore", "Tennis Australia"]
)
def test_a_name_is_found_whole(either, name):
    (document,) = either.resolve([f"On Monday, {name} rejected the offer."]).documents
    assert name in {document.text[m.start : m.end] for m in document.mentions}


def test_a_name_before_a_noun_is_a_mention_of_its_own(either):
    texts = ["The Tory leader thanked Paris police.", "The Tories met in Paris on Monday."]
    result = either.resolve(texts)
    assert chain_of(result, "Tory") == chain_of(result, "Tories", 1) != chain_of(result, "leader")
    assert chain_of(result, "Paris") == chain_of(result, "Paris", 1) != chain_of(result, "police")


def test_an_office_is_not_whichever_man_is_nearest(either):
    text = (
        "Prime Minister Colin Drayforth defended the plan. Paul Ashwick, a backbencher, attacked "
        "it. The prime minister said that he would not resign. Ashwick has written to the attorney "
        "general."
    )
    result = either.resolve([text])
    assert chain_of(result, "minister said") == chain_of(result, "Drayforth")
    assert len({chain_of(result, word).id for word in ("Drayforth", "Ashwick", "general")}) == 3


def test_a_given_relative_pronoun_joins_its_noun(model):
    text = "Ann Lee thanked the firm, which had paid her."
    spans = [(0, 7), (16, 24), (26, 31)]
    mentions = [Mention(start=start, end=end, kind="entity") for start, end in spans]
    (document,) = model.resolve([Document(id="d", text=text, mentions=mentions)]).documents
    lee, firm, which = (mention.chain for mention in document.mentions)
    assert lee != firm == which


def test_a_copy_of_each_article_keeps_the_articles_linked(model, stories):
    texts = [f"{d.text} {end}" for d in stories[:3] for end in ("Rain fell.", "More follows.")]
    assert len(chain_of(model.resolve(texts), "evacuated", kind="event").documents) >= 4


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("John A. Holt", "Charles B. Holt"),
        ("George W. Bush", "John E. Bush"),
        ("J. A. Holt", "C. B. Holt"),
        ("Mary T. Holt", "Mary A Holt"),
        ("Kwame O. Mensah", "Kofi I. Mensah"),
    ],
)
def test_a_name_runs_on_through_its_initial(model, one, other):
    surname = one.split()[-1]
    texts = [
        f"{one} opened a school. {surname} was glad.",
        f"{other} was arrested. {surname} was angry.",
    ]
    people = [(c.label, c.documents) for c in model.resolve(texts).chains if c.type == "person"]
    assert sorted(people) == sorted([(one, ("0",)), (other, ("1",))])


@pytest.mark.parametrize(
    ("marta", "tom"),
    [("Marta Oyelaran", "Tom Birkett"), ("MARTA OYELARAN", "TOM BIRKETT"), ("Q", "Tom Birkett")],
)
def test_i_is_whoever_the_label_of_the_turn_names(either, marta, tom):
    text = (
        f"{marta}: Hi. I started the bakery in 2010.\n"
        f'{tom}: And I joined a year later. Bo Lind said, "I will not come." That hurt me.\n'
        f"{marta}: I could not have managed alone."
    )
    result = either.resolve([text])
    first, second = (chain_of(result, words) for words in ("I started", "I joined"))
    assert first == chain_of(result, "I could") != second == chain_of(result, "me.\n")
    assert second == chain_of(result, tom) != chain_of(result, "I will")
    assert marta == "Q" or first == chain_of(result, marta)


def test_a_member_of_a_party_and_a_partys_tag_are_no_names(model):
    texts = [
        "Rep. Ann Lee, D-NY, spoke first. The Democrats cheered her.",
        "New York has a new ferry to the airport. It takes twenty minutes, costs four dollars and "
        "runs all night. Paul Ashwick, a Texas Democrat, bought the first ticket.",
        "A court fined Greta Holmby, a Texas Democrat, for fraud. Rep. Colin Drayforth, D-Ohio, "
        "called the verdict harsh, and her lawyers will appeal against it in the autumn.",
    ]
    result = model.resolve(
        [Document(id=str(n), text=t, date=f"202{n}-01-01") for n, t in enumerate(texts)]
    )
    assert chain_of(result, "NY") == chain_of(result, "York", 1)
    assert chain_of(result, "Democrat", 1) != chain_of(result, "Democrat", 2)
    assert not [c for c in result.chains if c.label in ("D", "Rep") and c.documents[1:]]


def test_a_familys_plural_takes_nobodys_name_away(model):
    texts = ["The Browns have sold their farm.", "A court fined the singer Chris Brown."]
    result = model.resolve([*texts, "Chris Brown has a new album."])
    assert chain_of(result, "Brown", 1) == chain_of(result, "Brown", 2)


def test_a_template_does_not_make_two_peoples_arrests_one(model):
    rest = "He was arrested at the scene. He was charged and jailed. The inquiry continues."
    names = "Colin Drayforth", "Paul Ashwick"
    result = model.resolve([f"{name} crashed a lorry in Ashby. {rest}" for name in names])
    assert chain_of(result, "arrested", 0, "event") != chain_of(result, "arrested", 1, "event")


def test_two_events_with_names_of_their_own_are_never_one(model):
    texts = [f"Ann Lee won the {name} Open. The win pleased her." for name in ("French", "Dutch")]
    result = model.resolve([*texts, "Ann Lee has won the French Open."], threshold=0.01)
    first, second, third = (chain_of(result, "Open", n, "event") for n in range(3))
    assert first == third != second
