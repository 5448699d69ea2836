import pytest

from corefweave.components.agglomeration import components
from corefweave.components.entities import Entity, Traits
from corefweave.components.names.linking import link_names
from corefweave.text.lang import ENGLISH

BLANK = Traits._make([None] * len(Traits._fields))._replace(form="name", plural=False)


def read(text, is_person=True):
    return ENGLISH.read_name([], [text[a:b] for a, b in ENGLISH.find_words(text)], is_person)


def groups(*entities, stories=None):
    """Each entity is "type: name, name", in a document and by default a story of its own."""
    traits, built = [], []
    for document, entity in enumerate(entities):
        kind, names = entity.split(": ")
        spellings = [read(name, kind == "person") for name in names.split(", ")]
        traits += [
            BLANK._replace(
                type=kind,
                name=n.words,
                gender=n.gender,
                is_titled=n.is_titled,
                is_acronym=n.is_acronym,
            )
            for n in spellings
        ]
        built.append(Entity(range(len(traits) - len(spellings), len(traits)), traits, document))
    links = [link[:2] for link in link_names(built, stories or range(len(built)), ENGLISH)]
    chains = components(
        len(traits), links + [(e.mentions[0], m) for e in built for m in e.mentions]
    )
    return [int(chains[entity.mentions[0]]) for entity in built]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Prime Minister Ann Lee", "Ann Lee", True),
        ("Ann M. Lee", "Ann Lee", True),
        ("Bill Tarrick", "William Tarrick", True),
        ("José Peña", "Jose Pena", True),
        ("Ann Lee", "Bob Lee", False),
        ("Daniel Korrow", "Daniela Korrow", False),
        ("Owen W. Tarrick", "Owen H. W. Tarrick", False),
        ("Owen Tarrick Jr", "Owen Tarrick Sr", False),
        ("Mr Alex Quell", "Mrs Alex Quell", False),
        ("Kim Min-jun", "Kim Min-seo", False),
        ("Ann Lee", "Ms Lee", False),
    ],
)
def test_people_in_different_stories(one, other, same):
    assert groups(f"person: {one}", f"person: {other}") == [0, 1 - same]


@pytest.mark.parametrize("other", ["Ms Sato", "Sato Yumi", "Y. Sato"])
def test_a_part_of_a_name_links_within_its_story(other):
    assert groups("person: Yumi Sato", f"person: {other}", stories=[0, 0]) == [0, 0]


def test_two_given_names_do_not_meet_through_a_third_mention():
    people = ["person: Tony Mendez", "person: Mendez", "person: Jonna Mendez", "person: T. Mendez"]
    assert groups(*people, stories=[0] * 4) == [0, 1, 2, 0]


def test_a_person_is_not_the_place_of_that_name():
    assert groups("person: Mr Preston", "place: Preston", "place: Preston", stories=[0] * 3) == [
        0,
        1,
        1,
    ]


def test_an_acronym_is_learnt_from_one_article_unless_it_has_two_meanings():
    spelt_out = "organization: Coastal Fisheries Authority, CFA"
    assert groups(spelt_out, "organization: C.F.A.") == [0, 0]
    other = "organization: Corvale Football Academy, CFA"
    assert groups(spelt_out, other, "organization: CFA") == [0, 1, 2]
    assert groups(spelt_out, other, "organization: CFA", stories=[0, 1, 1]) == [0, 1, 1]


def test_an_alias_needs_two_witnesses():
    both, alone = "organization: Reformers, Reformers, Greyshirts", "organization: Greyshirts"
    assert groups(both, alone) == [0, 1]
    assert groups(both, both, alone) == [0, 0, 0]


def test_a_name_that_every_country_has_needs_one_story():
    courts = ["organization: the Supreme Court"] * 3
    assert groups(*courts, "time: Monday", "time: Monday", stories=[0, 1, 0, 0, 0]) == [
        0,
        1,
        0,
        2,
        3,
    ]


def test_two_spellings_of_a_surname_meet_only_in_one_story():
    people = "person: Duncan Rait", "person: Duncan Raite"
    assert len(set(groups(*people, stories=[0, 0]))) == 1
    assert len(set(groups(*people))) == 2


def test_roles_peoples_and_everyday_acronyms_are_no_names():
    assert read("Surgeon General").words == read("PCs", is_person=False).words == ()
    assert ENGLISH.read_name(["the"], ["Australian"], True).words == ()
    assert read("John Major").words == ("john", "major")
