"""How English writes the names of people, bodies and places."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

from corefweave.text.names import Alike, Name, Words, are_spelt_alike, fold, is_within

GENDERS = {
    word: gender
    for gender, words in {
        "masculine": "mr sir lord king prince duke earl baron emperor pope sheikh father herr",
        "feminine": "mrs ms miss lady dame queen princess duchess countess baroness madame sister",
    }.items()
    for word in words.split()
}
# With one of these, a given name alone is a whole name: "Prince Charles", "Pope Francis".
REGNAL = frozenset("king queen prince princess emperor pope".split())
TITLES = frozenset(
    "dr doctor prof professor president vice premier prime minister chancellor secretary senator "
    "sen rep representative congressman congresswoman governor gov mayor judge justice chief "
    "general gen colonel col major maj captain capt lieutenant lt sergeant sgt corporal cpl "
    "private pte admiral adm commander constable inspector insp superintendent supt detective "
    "det officer "
    "sheriff rev reverend bishop archbishop cardinal rabbi imam ayatollah chairman chairwoman "
    "director leader speaker spokesman spokeswoman spokesperson coach manager ambassador attorney "
    "commissioner councillor deputy former acting hon mp ceo executive const commodore msgr".split()
).union(GENDERS)
SURNAME_TITLES = frozenset(
    "major judge justice bishop cardinal constable sergeant sheriff mayor imam pte col gen sen "
    "maj hon".split()
).union(GENDERS)
GENERATIONS = frozenset("jr sr jnr snr junior senior ii iii iv v vi vii viii xiv xvi".split())
HONOURS = frozenset("mp mep msp qc kc obe mbe cbe phd".split())
LEGAL_FORMS = frozenset(
    "inc incorporated corp corporation co ltd limited plc llc ag sa nv gmbh".split()
)
# A name that ends with one is a body's, however much it looks like a person's.
BODIES = LEGAL_FORMS.union(
    "bank group party company university airlines airways motors council ministry association "
    "union agency institute holdings committee commission senate parliament congress "
    "government industries systems technologies international partners".split()
) - {"co", "sa"}
SMALL_WORDS = frozenset("of the and for on in de to at".split())
# A name of these words alone fits many countries or towns: "the Supreme Court".
COMMON_WORDS = SMALL_WORDS.union(
    "government parliament senate congress house cabinet council committee commission assembly "
    "court supreme high constitutional appeal appeals district federal national central state "
    "city county royal police army navy air force forces armed guard coast ministry department "
    "office agency authority board service foreign interior defence defense health justice finance "
    "education transport treasury affairs bank party union university college school hospital "
    "airport church company group club team association federation north south east west island "
    "republic security public general election electoral act bill opposition administration "
    "fire centre center station park street road river academy institute museum world".split()
)
# With one of these, a common name is a town's. One of the next is a country's even by itself.
LOCAL_WORDS = frozenset(
    "city county district university college school hospital airport church club team "
    "company group north south east west island fire centre center station park street road "
    "river academy institute museum police board".split()
)
NATIONAL_WORDS = frozenset(
    "government parliament senate congress house cabinet army navy treasury".split()
)
# As the Associated Press shortens them.
STATE_ABBREVIATIONS = {
    state: [short]
    for entry in (
        "Ala Alabama, Ariz Arizona, Ark Arkansas, Calif California, Colo Colorado, "
        "Conn Connecticut, Del Delaware, Fla Florida, Ill Illinois, Ind Indiana, Kan Kansas, "
        "Mass Massachusetts, Mich Michigan, Minn Minnesota, Miss Mississippi, Mont Montana, "
        "Neb Nebraska, Nev Nevada, Okla Oklahoma, Ore Oregon, Tenn Tennessee, Tex Texas, "
        "Wash Washington, Wis Wisconsin, Wyo Wyoming"
    ).split(", ")
    for short, state in [entry.split()]
}
# Written in capitals, but no names.
COMMON_ACRONYMS = frozenset("tv pc dvd cd dj gdp ipo suv mp3 vcr pda isp atm dna id".split())
SHORT_WORDS = {"mt": "mount", "ft": "fort", "saint": "st", "center": "centre"}
SYNONYMS = {
    tuple(other.split()): tuple(names[0].split())
    for names in (
        ("united states", "us", "usa", "america", "united states of america"),
        ("united kingdom", "uk", "britain", "great britain"),
        ("united nations", "un"),
        ("european union", "eu"),
    )
    for other in names[1:]
}
_PARTICLES = frozenset("van von de der den da di du del la le bin al el".split())
_SHORT_FORMS = {
    (short, full)
    for entry in (
        "william bill billy will, robert bob bobby, james jim jimmy, joseph joe, anthony tony, "
        "michael mike mick, thomas tom tommy, richard dick rick, edward ted eddie, "
        "charles charlie chuck, "
        "david dave, andrew andy, nicholas nick, stephen steve, john jack johnny, henry harry, "
        "bernard bernie, lawrence larry, gerald jerry gerry, elizabeth liz beth betty, "
        "margaret maggie meg peggy, katherine kate kathy, catherine cathy kate, susan sue, "
        "rebecca becky, victoria vicky, patricia patty, jennifer jenny, maurice mo"
    ).split(", ")
    for full, *shorts in [entry.split()]
    for short in shorts
}


@cache
def given_names() -> dict[str, str]:
    """Each one's usual gender."""
    lists = tomllib.loads(
        (Path(__file__).with_suffix(".assets") / "given_names.toml").read_text("utf-8")
    )
    return {name: gender for gender, names in lists.items() for name in names.split()}


def read_person(before: Sequence[str], core: Sequence[str]) -> Name:
    words = [fold(word) for word in core if word[0].isalnum()]
    words = [word for word in words if word not in HONOURS and word != "the"]
    titles = [fold(word) for word in before if word[0].isupper()][-1:]
    # The last word can be a surname, as in "Mr King", unless it is the only one.
    start = max((n + 1 for n, word in enumerate(words[:-1]) if _is_title(words, n)), default=0)
    titles, words = [t for t in (*titles, *words[:start]) if t in TITLES], words[start:]
    if len(words) == 1 and words[0] in TITLES and not (titles and titles[-1] in GENDERS):
        words = []  # "the Prime Minister"
    elif len(words) > 1 and words[-1] in TITLES - SURNAME_TITLES:
        words = []  # "Surgeon General"
    elif len(words) == 1 and before and before[-1].lower() in ("a", "an", "the"):
        words = []  # "the Australian"
    gender = next((GENDERS[title] for title in reversed(titles) if title in GENDERS), None)
    if titles and titles[-1] in REGNAL and len(words) == 1:
        words = [titles[-1], *words]
    return Name(tuple(words), gender, bool(titles))


def _is_title(words: Sequence[str], place: int) -> bool:
    """Before "Jr" it is a surname: "Martin Luther King Jr"."""
    return words[place] in TITLES and words[place + 1] not in GENERATIONS


def read_other(core: Sequence[str]) -> Name:
    words = [
        "and" if word == "&" else word
        for previous, word in zip(["", *core], core, strict=False)
        if (word[0].isalnum() or word == "&") and (previous, word) != ("'", "s")
    ]
    runs = groupby(words, key=lambda word: len(word) == 1 and word.isupper())
    words = [
        w for is_initial, run in runs for w in (["".join(run)] if is_initial else run)
    ]  # "U.S."
    folded = tuple(SHORT_WORDS.get(word, word) for word in map(fold, words))
    folded = folded[folded[:1] == ("the",) :]
    if len(folded) == 1 and folded[0].removesuffix("s") in COMMON_ACRONYMS:
        return Name(())
    while len(folded) > 1 and folded[-1] in LEGAL_FORMS and not _needs_its_form(folded):
        folded = folded[:-1]
    is_acronym = len(folded) == 1 and words[-1].isupper() and folded not in SYNONYMS
    return Name(SYNONYMS.get(folded, folded), is_acronym=is_acronym)


def _needs_its_form(words: Words) -> bool:
    """In "British Broadcasting Corporation", the last word is in the acronym."""
    return words[-1] == "corporation" and len(words) > 2


def may_be_one_person(one: Words, other: Words, alike: Alike) -> bool:
    generations = [
        {w[0] if w[0] in "js" else w for w in n[1:] if w in GENERATIONS} for n in (one, other)
    ]
    if all(generations) and generations[0] != generations[1]:
        return False
    short, long = sorted(map(without_generation, (one, other)), key=len)
    if len(short) == 1:
        return any(alike(short[0], word) for word in long) or _same_given(short[0], long[0], alike)
    if _is_rewritten(short, long):
        return True
    if is_within(short, long, alike) and short[0] != long[0]:
        return True  # a surname of two words
    if not _same_given(short[0], long[0], alike):
        return False
    if len(short) > 2 and short[1][0] != long[1][0]:
        return False  # George W. Bush is not George H. W. Bush
    if len(short) == len(long):
        middles = zip(short[1:-1], long[1:-1], strict=True)
        return alike(short[-1], long[-1]) and all(_same_given(a, b, alike) for a, b in middles)
    return any(alike(short[-1], word) for word in long[1:])


def without_generation(name: Words) -> Words:
    return name[0], *(word for word in name[1:] if word not in GENERATIONS)


def likeness(one: Words, other: Words) -> str | None:
    short, long = sorted((one, other), key=len)
    if not may_be_one_person(short, long, str.__eq__):
        is_given = (
            short[1:] and is_within(short[1:], long[1:]) and _may_be_respelt(short[0], long[0])
        )
        is_surname = short[:-1] == long[:-1] and are_spelt_alike(short[-1], long[-1], least=4)
        return "loose" if is_given or is_surname else None
    middles = (word for word in long[1:-1] if word not in short)
    is_plain = (
        short[-1] == long[-1]
        and min(len(short[0]), len(long[0])) > 1
        and _same_given(short[0], long[0], str.__eq__)
        and all(len(word) == 1 or word in given_names() or word in _PARTICLES for word in middles)
    )
    is_turned = all(word in given_names() for word in long)  # Paul Ryan is seldom Ryan Paul
    return "variant" if is_plain or (_is_rewritten(short, long) and not is_turned) else "loose"


def _is_rewritten(short: Words, long: Words) -> bool:
    """With the family name first, or without a hyphen or a space: "Meilin Shao", "Shao Mei-lin"."""
    turns = ("".join(long[place:] + long[:place]) for place in range(len(long)))
    return sorted(short) == sorted(long) or "".join(short) in turns


def _may_be_respelt(one: str, other: str) -> bool:
    """Of given names: Khaled and Khalid, or Jerry and Jerrold, but not Daniel and Daniela."""
    short, full = sorted((one, other), key=len)
    stem = re.sub("(y|ie)$", "", short)
    is_pet_name = stem != short and len(stem) > 3 and full.startswith(stem)
    skeletons = {re.sub(r"(?<=.)[aeiou]+(?=.)|(.)(?=\1)", "", name) for name in (one, other)}
    return is_pet_name or (len(short) > 4 and len(skeletons) == 1)


def _same_given(one: str, other: str, alike: Alike) -> bool:
    short, full = sorted((one, other), key=len)
    # A letter more is often another person: Daniel and Daniela, Paul and Paula.
    is_clipped = full.startswith(short) and (len(short) == 1 or len(full) - len(short) > 2)
    return short == full or is_clipped or (short, full) in _SHORT_FORMS
