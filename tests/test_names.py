"""The step for names, on texts whose mentions are marked by hand, so that no reader can slip."""

import re
from collections import defaultdict
from itertools import pairwise

import numpy as np
import pytest
from made_up import TYPES, concluded

from corefweave import Document, Mention
from corefweave.components.base import ModelFiles
from corefweave.components.entities import Traits, as_columns, traits_of
from corefweave.components.links import STATED, reasoned_links
from corefweave.components.names.component import NameLinker, read_uses
from corefweave.components.names.gazetteer import Gazetteer
from corefweave.components.names.gazetteer_building import write_gazetteer
from corefweave.components.names.profiles import Profile
from corefweave.components.names.scorer import Rarity, shared_evidence, short_name_evidence
from corefweave.components.names.training import fit_names
from corefweave.components.state import State
from corefweave.model.shipped import NEWS
from corefweave.storage.files import read_json
from corefweave.text.lang import ENGLISH, language

# [p1 Ann Lee] is a person in chain 1. After "=" in place of the space, it is a stated alias.
MARK = re.compile(r"\[([poltx])(\d?)([ =])([^]]+)]")


def read(text, is_person=True):
    return ENGLISH.read_name([], [text[a:b] for a, b in ENGLISH.find_words(text)], is_person)


def described(kind, wording, start):
    *_, last = ENGLISH.find_words(wording.rstrip("."))
    before, _, core = wording.rpartition("'s ")
    core = core.removeprefix("anti-")  # as the reader does
    is_name = not wording.split()[-1].islower()
    name = read(core if is_name else "", kind == "person")
    return Traits._make([None] * len(Traits._fields))._replace(
        type=kind,
        form="name" if is_name else "noun",
        plural=False,
        head=start + last[0],
        core_start=start + len(wording) - len(core),
        core_end=start + len(wording),
        name=name.words,
        gender=name.gender,
        is_titled=name.is_titled,
        is_acronym=name.is_acronym,
        role="possessor" if before else "subject",
        hidden=False,
    )


@pytest.fixture(scope="module")
def marked():
    def run(*texts, stories=None):
        """Each text is by default a story of its own. Also gives each one's mentions."""
        documents, marks = [], {}
        for number, markup in enumerate(texts):
            mentions = []
            for found in MARK.finditer(markup):
                start = len(MARK.sub(r"\4", markup[: found.start()]))
                mentions.append(Mention(start=start, end=start + len(found[4]), kind="entity"))
                marks[str(number), start] = found
            text = MARK.sub(r"\4", markup)
            documents.append(Document(id=str(number), text=text, mentions=mentions))
        state = State.start(documents, ENGLISH)
        keys = [key[:2] for key in state.collection.mention_keys()]
        traits = [described(TYPES[marks[key][1]], marks[key][4], key[1]) for key in keys]
        chains, numbers = defaultdict(list), defaultdict(list)
        for mention, key in enumerate(keys):
            chains[key[0], marks[key][2] or key].append(mention)
            numbers[int(key[0])].append(mention)
        links = [
            (a, b, 0.9, STATED if marks[keys[b]][3] == "=" else "antecedent")
            for chain in chains.values()
            for a, b in pairwise(chain)
        ]
        subtopics = [(stories or range(len(texts)))[int(d.id)] for d in state.collection.documents]
        state = state.add(
            reasoned_links(links), documents={"subtopic": subtopics}, mentions=as_columns(traits)
        )
        return state, [numbers[number] for number in range(len(texts))]

    return run


@pytest.fixture(scope="module")
def linked(marked):
    linker = NameLinker(ModelFiles(NEWS, {}), "fast")

    def run(*texts, **options):
        state, mentions = marked(*texts, **options)
        return linker(state, None), mentions

    return run


@pytest.fixture(scope="module")
def groups(linked):
    def run(*texts, **options):
        """The chain of each text's first mention, numbered as they come."""
        state, mentions = linked(*texts, **options)
        chains = [state.chains()[first] for first, *_ in mentions]
        return [list(dict.fromkeys(chains)).index(chain) for chain in chains]

    return run


@pytest.fixture(scope="module")
def chains(linked):
    def run(*texts):
        """That of each text's first mention, as a result has it."""
        state, mentions = linked(*texts)
        state = state.add(mentions={"chain_type": state.mention_attributes["type"]})
        result, keys = (
            concluded(state, [d.id for d in state.collection.documents]),
            [*state.collection.mention_keys()],
        )
        made = {(m.document, m.start, m.end, c.kind): c for c in result.chains for m in c.mentions}
        return [made[keys[first]] for first, *_ in mentions]

    return run


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Prime Minister Ann Lee", "Ann Lee", True),
        ("Ann M. Lee", "Ann Lee", True),
        ("Bill Tarrick", "William Tarrick", True),
        ("José Peña", "Jose Pena", True),
        ("Sato Yumi", "Yumi Sato", True),
        ("Shao Mei-lin", "Meilin Shao", True),
        ("Joost van der Maelen", "Joost Vandermaelen", True),
        ("Paul Ryan", "Ryan Paul", False),
        ("Ann Lee", "Bob Lee", False),
        ("Daniel Korrow", "Daniela Korrow", False),
        ("Ivana Korrow", "Ivanka Korrow", False),
        ("Owen W. Tarrick", "Owen H. W. Tarrick", False),
        ("Owen Tarrick Jr", "Owen Tarrick Sr", False),
        ("Mr Alex Quell", "Mrs Alex Quell", False),
        ("Kim Min-jun", "Kim Min-seo", False),
        ("Ann Lee", "Ms Lee", False),
    ],
)
def test_people_in_different_stories(groups, one, other, same):
    assert groups(f"[p {one}] opened a school.", f"[p {other}] was fined.") == [0, 1 - same]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Yumi Sato", "Ms Sato"),
        ("Yumi Sato", "Y. Sato"),
        ("Duncan Rait", "Duncan Raite"),
        ("Khalid al-Dhuwaihi", "Khaled Al-Dhuwaihi"),
        ("Andrés Quiroga Belmonte", "Andrés Quiroga"),
    ],
)
def test_a_part_or_a_respelling_of_a_name_needs_a_like_context(groups, one, other):
    first = f"[p {one}] steered the trawler into [l Port Aldwick] after its engine had flooded."
    like = f"[p {other}] saved the flooded trawler, and its engine, off [l Port Aldwick]."
    unlike = f"[p {other}] sang two arias at the [o Wexley Opera] gala, and signed programmes."
    assert groups(first, like, stories=[0, 0]) == [0, 0]
    assert groups(first, unlike) == [0, 1]


def test_two_given_names_do_not_meet_through_a_third_mention(groups):
    people = "Tony Mendez", "Mendez", "Jonna Mendez", "T. Mendez"
    texts = [f"[p {name}] forged passports for the embassy in [l Tehran]." for name in people]
    assert groups(*texts, stories=[0] * 4) == [0, 1, 2, 0]


STRIKER = (
    "[p1 Martin Oakeshaw] scored twice for [o Denby Town]. [p1 The 21-year-old striker] is new."
)
HISTORIAN = (
    "[p1 Martin Oakeshaw], 68, teaches at [o Wexley University]. [p1 The historian] retires."
)


def test_namesakes_part_where_the_texts_show_it_and_are_told_apart(groups, chains):
    injured = "[p Martin Oakeshaw] will miss a month for [o Denby Town] with a knee injury."
    assert groups(STRIKER, HISTORIAN, injured) == [0, 1, 0]
    assert groups(STRIKER, "A court fined [p Martin Oakeshaw] for speeding.") == [0, 0]
    labels = [chain.label for chain in chains(STRIKER, HISTORIAN)]
    assert labels == ["Martin Oakeshaw (striker)", "Martin Oakeshaw (historian)"]


def test_a_son_is_not_the_father_whom_one_article_also_has(groups):
    both = "[p Carl Denholm Jr] won the race at [l Brands], and [p Carl Denholm] watched."
    texts = (f"[p {name}] races at [l Brands]." for name in ("Carl Denholm", "Carl Denholm Jr"))
    assert groups(both, *texts) == [0, 1, 0]


def test_a_son_takes_no_variant_of_his_fathers_name(groups):
    both = "[p Carl Denholm Jr] thanked [p Carl Denholm]."
    texts = [both, both, "[p Carl J. Denholm] spoke.", *["[p Carl Denholm] spoke."] * 3]
    assert groups(*texts, stories=[0] * 6) == [0, 0, 1, 1, 1, 1]


def test_a_short_name_joins_no_two_longer_ones(groups):
    full = [
        f"[o1 {chamber} Harbour Committee] met. [o1 Harbour Committee] voted."
        for chamber in ("Upper", "Lower")
        for _ in range(3)
    ]
    found = groups(*full, *["[o Harbour Committee] met."] * 7)
    assert found[:6] == [0, 0, 0, 1, 1, 1]


def test_one_headline_in_capitals_makes_no_acronym(groups):
    names = "REFORMERS", "Reformers", "Reformers", "Reformer Party"
    assert groups(*(f"[o {name}] won." for name in names)) == [0] * 4


def test_a_stated_alias_needs_no_second_witness(groups):
    stated = "[p1 Leah Adeyemi], née [p1=Leah Cottrell], has a new coach."
    assert groups(stated, "[p Leah Cottrell] won.", "[p Leah Adeyemi] lost.") == [0, 0, 0]
    stated = "[o1 Tarnwell Gas] is now known as [o1=Luminara]."
    assert groups(stated, "[o Tarnwell Gas] grew.", "[o Luminara] shrank.") == [0, 0, 0]


def test_a_stated_alias_joins_neither_namesakes_nor_two_large_chains(groups):
    assert groups(f"{STRIKER} He is known as [p1=Smudger].", HISTORIAN, HISTORIAN + "!") == [
        0,
        1,
        1,
    ]
    texts = [f"[p {name}] spoke {n} times." for name in ("Ann Lee", "Bo Tan") for n in range(12)]
    found = groups(*texts, "[p1 Ann Lee], known as [p1=Bo Tan], left.", stories=[0] * 25)
    assert found[0] != found[12]


@pytest.mark.parametrize(
    ("before", "is_cue"),
    [
        ("The firm , also called", True),
        ("Tarnwell was later renamed", True),
        ("Tarnwell has changed its name to", True),
        ("known to dockers as", True),
        ("Ann Lee also called", False),
        ("Ann Lee also named", False),
        ("Ann Lee rebranded", False),
    ],
)
def test_only_some_words_bring_in_an_alias(before, is_cue):
    cue = ENGLISH.alias_cue(before.split())
    assert bool(cue and cue.is_plain) == is_cue


@pytest.mark.parametrize("names", [("ISIS", "ISI"), ("A&P", "AP"), ("Time", "the Times")])
def test_names_that_differ_by_a_letter_stay_apart(groups, names):
    assert groups(*(f"[o {name}] grew." for name in names)) == [0, 1]


def test_a_region_after_a_comma_places_a_town_only_where_its_phrase_ends(groups):
    texts = "[l London] and [l Leeds] voted.", "[l London], Canada, voted."
    assert groups(*texts, "In [l London], Canada's envoy spoke.") == [0, 1, 0]


def test_a_person_is_not_the_place_of_that_name(groups):
    texts = "[p Mr Preston] spoke.", "[l Preston] was flooded.", "[l Preston] votes."
    assert groups(*texts, stories=[0] * 3) == [0, 1, 1]


def test_one_odd_type_is_noise(chains):
    texts = (
        "[o Brennock] grew.",
        "At [l Brennock], staff left.",
        "[o Brennock] fell.",
        "[p Brennock]!",
    )
    assert len({(chain.id, chain.type) for chain in chains(*texts)}) == 1
    assert chains(*texts)[1].type == "organization"


def test_a_country_is_one_place_with_its_wikidata_id(chains):
    found = chains("[o Burma] won.", "[l Myanmar] voted.", "[o Myanmar] lost.", "[l Yangon] grew.")
    assert [(c.type, c.external_id) for c in found] == [("place", "Q836")] * 3 + [("place", None)]


def test_an_acronym_is_learnt_from_one_article_unless_it_has_two_meanings(groups):
    spelt_out = "The [o1 Coastal Fisheries Authority] ([o1 CFA]) banned trawling for cod."
    assert groups(spelt_out, "[o C.F.A.] has moved.") == [0, 0]
    other = "The [o1 Corvale Football Academy] ([o1 CFA]) sacked its goalkeeping coach."
    assert groups(spelt_out, other, "[o CFA] has moved.") == [0, 1, 2]
    hired = "[o CFA] hired a goalkeeping coach."
    assert groups(spelt_out, other, hired, stories=[0, 1, 1]) == [0, 1, 1]


def test_one_article_does_not_settle_an_acronym_that_many_have(groups):
    stray = "[o1 Dead Old Jokes] ([o1 DOJ]) is a comedy club."
    sued = [
        f"[o {name}] sued [o Norvik Bank] for fraud." for name in ("DOJ", "Department of Justice")
    ]
    club, *others = groups(stray, *sued * 24, stories=[0, *[1] * 48])
    assert set(others) == {others[0]} != {club}


def test_an_alias_needs_two_witnesses(groups):
    both = "The [o1 Reformers] met. The [o1 Reformers] voted, and the [o1 Greyshirts] left."
    alone = "The [o Greyshirts] marched."
    assert groups(both, alone) == [0, 1]
    assert groups(both, both + " It rained.", alone) == [0, 0, 0]


def test_one_wrong_link_joins_no_two_chains_and_is_cut(linked):
    texts = [f"[o {name}] lost {n} ships." for name in ("Norvik", "Dravecote") for n in range(4)]
    state, mentions = linked(*texts, "[o1 Norvik] sued [o1 Dravecote].")
    chains = [[state.chains()[number] for number in text] for text in mentions]
    assert chains[-1] == [*chains[0], *chains[4]]
    assert chains[0] != chains[4]


@pytest.mark.parametrize(
    "names",
    [
        ("Congress", "US Congress", "U.S. Congress", "United States Congress"),
        ("the Justice Department", "Department of Justice", "the US Justice Department"),
        ("the Conservative Party", "Conservatives", "Conservative"),
        ("Democrats", "the Democratic Party"),
        ("Wal-Mart", "Walmart", "Wal-Mart Inc"),
    ],
)
def test_an_institution_is_one_in_every_story_and_wording(groups, names):
    assert set(groups(*(f"[o {name}] met in [l Ohio]." for name in names))) == {0}


def test_a_party_is_not_one_with_a_longer_name(groups):
    assert groups("[o Democrats] met.", "[o Liberal Democrats] met.", stories=[0, 0]) == [0, 1]


def test_each_country_has_its_own_party_and_court(groups, chains):
    parties = (
        "[o Germany's Green Party] met.",
        "[o The British Green Party] met.",
        "[o German Greens] won.",
    )
    assert groups(*parties) == [0, 1, 0]
    twins = chains("[o Germany's Green Party] met.", "[o Ireland's Green Party] met.")
    assert [chain.label for chain in twins] == ["Green Party (Germany)", "Green Party (Ireland)"]
    courts = (
        "[o The Supreme Court] upheld a law of [l Texas] on rifles, which [l Houston] had fought.",
        "[o The Supreme Court] will hear [l Ohio] on its districts, as will [l Cleveland].",
        "[o The Supreme Court] halted a dam in [l Kerala], to the relief of [l Mumbai], [l India].",
    )
    assert groups(*courts) == [0, 0, 1]


@pytest.mark.parametrize("name", ["City Council", "Police Department", "State Senate"])
def test_a_name_that_every_town_has_needs_one_story(groups, name):
    texts = [f"[o The {name}] met {n} times." for n in range(3)]
    days = "[t Monday] came.", "[t Monday] went."
    assert groups(*texts, *days, stories=[0, 1, 0, 0, 0]) == [0, 1, 0, 2, 3]


def test_a_town_is_the_one_that_its_neighbours_point_to(groups, chains):
    texts = (
        "[l Paris] and [l Lyon] had strikes.",
        "[l Paris] has a new mayor.",
        "[l Paris] is the seat of [l Lamar County], north of [l Sulphur Springs].",
        "[l Paris], Texas, has a tower.",
    )
    assert groups(*texts) == [0, 0, 1, 1]
    assert [chain.label for chain in chains(*texts)][::2] == ["Paris (France)", "Paris (Texas)"]


def test_a_capital_is_not_the_region_of_its_name_without_a_place_there(groups):
    texts = "[l Washington] heard from [l Iowa] and [l Ohio].", "[l Washington] warned [l Iran]."
    assert groups(*texts, "[l Washington] flooded, from [l Spokane] to [l Yakima].") == [0, 0, 1]


def test_a_label_is_the_fullest_usual_name(chains):
    short = "[p1 Coney Barrett] spoke, and [p1 Coney Barrett] left, said [p1 Coney Barrett]."
    texts = [f"[p1 Amy Coney Barrett] came {n} times. {short}" for n in range(2)]
    assert chains(*texts)[0].label == "Amy Coney Barrett"
    assert (
        chains("[o Democrats] won.", "[o Democrats] met.", "[o Democratic Party] aides")[0].label
        == "Democratic Party"
    )


def test_a_label_spells_a_place_out(chains):
    texts = [
        "[l UK] exports fell.",
        "[l UK] banks rose.",
        "The [l UK] won.",
        "[l United Kingdom] aid",
        "[l UNITED KINGDOM] aid rose.",
        "[l UNITED KINGDOM] aid fell.",
    ]
    assert chains(*texts)[0].label == "United Kingdom"
    assert chains("[l Ky] voted.", "[l Ky] flooded.", "[l Kentucky] won.")[0].label == "Kentucky"


def test_a_prefix_makes_another_name(groups, chains):
    texts = "[x anti-Zionism] grew.", "[x Zionism] grew.", "She wrote of [x anti-Zionism]."
    assert groups(*texts) == [0, 1, 0]
    assert chains(*texts)[0].label == "anti-Zionism"


def test_the_packaged_weights_are_for_the_evidence_that_the_code_gives(linked):
    state, _ = linked(STRIKER, HISTORIAN)
    surroundings, uses = read_uses(state, traits_of(state), Gazetteer(NEWS))
    one, other = (Profile([use]) for use in uses if use.type == "person")
    weights, rarity = read_json(NEWS / "names.json")["weights"], Rarity(surroundings, {})
    assert weights["full_names"].keys() == shared_evidence(one, other, rarity).keys()
    assert weights["short_names"].keys() == short_name_evidence(one, other, [other], rarity).keys()


def test_training_learns_from_bare_text_that_a_shared_neighbour_counts(marked):
    rng, towns = np.random.default_rng(0), ["Oslo", "Lyon", "Dallas", "Leeds", "Turin", "Osaka"]
    texts = [
        f"[p1 {given} {surname}] of [o {given}{surname} Mills] came to [l {rng.choice(towns)}]. "
        f"[p1 {surname}] spoke {times} times."
        for surname in "Ashwick Bromley Corrin Dunmore Elwood Farrow".split()
        for given in "Alan Brian Colin Derek".split()
        for times in range(3)
    ]
    shares = dict.fromkeys(("same", "variant", "loose"), 0.1)
    weights, report = fit_names([marked(*texts)[0]], Gazetteer(NEWS), shares, rng)
    assert weights.full_names["same associates"] > 0.5
    assert min(scores["auc"] for scores in report.values()) > 90


def test_the_gazetteer_has_a_countrys_names_and_its_towns(tmp_path):
    records = [
        {"code": "us", "name": "United States", "qid": "Q30", "is_country": True},
        {"code": "us-tx", "name": "Texas", "parent": "us"},
        {"code": "mm", "name": "Myanmar", "qid": "Q836", "is_country": True}
        | {"names_strong": ["Burma"], "names_weak": ["Мьянма", "Yangon"]},
    ]
    write_gazetteer(tmp_path, records)
    gazetteer = Gazetteer(tmp_path)
    (found,) = language("ru").find_names([["в", "Мьянме"]])
    names = ("burma",), ("burmese",), found.name.words, ("yangon",)
    countries = [gazetteer.country_list.get(gazetteer.country_of(name)) for name in names]
    assert countries == [("Myanmar", "Q836")] * 3 + [None]
    assert len(gazetteer.senses(("paris",))) > 3
    assert [*map(gazetteer.surroundings, gazetteer.senses(("paris",), ("tex",)))] == ["Texas"]


@pytest.mark.parametrize(
    ("phrase", "after", "age"),
    [
        ("the 34-year-old founder", "", 34),
        ("Ann Lee", ", 68, has", 68),
        ("Ann Lee", "(aged 45)", 45),
        ("He", "is 61 and had", 61),
        ("the bishop", ", who at 44 was", 44),
        ("Ann Lee", ", 12,000 of whose", None),
        ("He", "was 20 minutes late", None),
    ],
)
def test_an_age_is_read_beside_a_mention(phrase, after, age):
    words = ([text[a:b] for a, b in ENGLISH.find_words(text)] for text in (phrase, after))
    assert ENGLISH.read_age(*words) == age


def test_roles_peoples_and_everyday_acronyms_are_no_names():
    assert read("Surgeon General").words == read("PCs", is_person=False).words == ()
    assert ENGLISH.read_name(["the"], ["Australian"], True).words == ()
    assert read("John Major").words == ("john", "major")
