"""The page and `show`, on a collection that is too large for one screen."""

import json
import shutil
from datetime import date, timedelta

import pytest
from made_up import described
from playwright.sync_api import expect

from corefweave.results.questions import overview, search
from corefweave.results.saved import SavedResult

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")

COUNT = 150
SURNAMES = [
    f"{a}{b}"
    for a in "Ash Brom Cor Dun Elm Far Gor Hal Ing Jar".split()
    for b in "wick ley rin more wood row ton sted".split()
]
PHONE = {"width": 360, "height": 640}


def article(n):
    lines = [
        f"Report {n} on the {'harbour' if n % 10 else 'lighthouse'}",
        f"[p Tony Varn] [e visited|visit {n // 2}] [p Ann {SURNAMES[n % 80]}] in the [l U.S.|us].",
        f'"We shall build {n} schools," [p Mr Varn|Tony Varn] [r said|said {n}].',
        *["[p Varn|stray] is a name. [p Łukasz Nowak] is another."] * (n < 6),
        *["[x COVID-19] [e closed|closed] [o Norvik Bank] on [t 3 January 2024]."] * (n < 2),
        *["[e Rain|flood] hit [l Oslo]." if n else "The [e flood|flood] hit [l Oslo]."] * (n < 2),
        *[f"[p Bo Guest] spoke {k} times." for k in range(400) if n == 7],
        *["[p the minister] met [p us|we] twice."] * 2,
    ]
    return "\n".join(lines).replace("|we]", f"|we {n}]")


@pytest.fixture(scope="module")
def resolve():
    return described(
        {f"d{n:03}.txt": article(n) for n in range(COUNT)},
        stories=[n // 50 for n in range(COUNT)],
        date=[str(date(2024, 1, 1) + timedelta(n)) for n in range(COUNT)],
        source=["Wire" if n % 3 else "Daily" for n in range(COUNT)],
    )


@pytest.fixture(scope="module", params=["one file", "in parts"], autouse=True)
def form(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "in parts":
            patch.setattr("corefweave.results.page.MOST_IN_ONE_FILE", 0)
            patch.setattr("corefweave.results.page.TEXTS_PER_PART", 10)
        yield request.param


@pytest.fixture(scope="module")
def saved(resolve, form, tmp_path_factory):
    resolve().save(folder := tmp_path_factory.mktemp("pile"))
    assert (folder / "index_files").exists() == (form == "in parts")
    return folder


def find(page, query):
    page.fill("#search", query)
    page.press("#search", "Enter")
    expect(page.locator("#loading")).to_be_empty()


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def why_linked(page, place):
    (details := page.locator("details", has_text="Why linked").nth(place)).click()
    return details


def section(page, heading):
    return page.locator("section", has=page.get_by_role("heading", name=heading, exact=True))


def save(page, folder):
    with page.expect_download() as download:
        press(page, "Save")
    download.value.save_as(path := folder / "marks.jsonl")
    return path


def sizes(result, label):
    entities = (chain for chain in result.chains if chain.kind == "entity")
    return [len(chain.mentions) for chain in entities if chain.label.startswith(label)]


def test_a_mark_moves_what_was_marked_and_a_rename_stays_with_the_rest(page, resolve, tmp_path):
    find(page, "tony varn")
    page.get_by_text("Why linked").first.click()
    press(page, "“Tony Varn” is not the same")
    press(why_linked(page, 20), "None of this article's 2")
    expect(page.locator("#view section mark.detached").first).to_have_text("Tony Varn")
    page.once("dialog", lambda dialog: dialog.accept("The premier"))
    press(page, "Rename")
    page.get_by_label("Correct the type").select_option("organization")
    result = resolve(save(page, tmp_path))
    assert sizes(result, "The premier") == [2 * COUNT - 3]
    assert sorted(sizes(result, "Tony Varn (")) == [1, 2]
    assert next(c.type for c in result.chains if c.label == "The premier") == "organization"


def test_marks_outlive_a_reload_are_listed_and_undone_and_download_nothing(page, tmp_path):
    downloads = []
    page.on("download", lambda download: downloads.append(download))
    find(page, "tony varn")
    for place in (0, 1):
        press(why_linked(page, place), "” is not the same")
    page.reload()
    expect(page.locator("#view mark.detached")).to_have_count(2)
    page.get_by_role("link", name="2 corrections").click()
    press(page, "Undo")
    expect(page.locator("#view li")).to_have_text(["“Mr Varn” leaves its chain Undo"])
    assert not downloads
    assert [json.loads(line)["words"] for line in save(page, tmp_path).open()] == [["Mr Varn"]]


def test_a_mark_that_the_result_has_followed_is_no_longer_waiting(page, resolve, tmp_path):
    resolve().save(folder := tmp_path / "out")
    page.goto((folder / "index.html").as_uri() + "#q=norvik")
    page.get_by_label("Correct the type").select_option("place")
    resolve(save(page, tmp_path)).save(folder)
    page.reload()
    expect(page.locator("#view small").first).to_contain_text("place")
    expect(page.locator("#marking")).to_be_empty()


def test_a_cancelled_join_does_not_come_back(page):
    find(page, "tony varn")
    press(page, "Same as another")
    find(page, "lukasz")
    expect(page.get_by_role("button", name="Same as “Tony Varn”")).to_be_visible()
    press(page, "Cancel")
    press(page, "Same as another")
    expect(page.get_by_role("button", name="Same as “")).to_have_count(0)


@pytest.mark.parametrize(
    ("query", "ends", "reason"),
    [
        ("flood", "“flood” and “Rain”", "Both involve Oslo."),
        (
            "closed",
            "“closed” and “closed”",
            "The same words. Both involve COVID-19 and Norvik Bank. Both are dated 2024-01-03.",
        ),
    ],
)
def test_a_reason_names_both_ends_and_what_they_truly_share(page, query, ends, reason):
    find(page, query)
    page.get_by_text("Why linked").first.click()
    expect(page.locator(".reason b")).to_have_text(ends)
    expect(page.locator(".reason .because")).to_have_text(reason)
    expect(page.locator(".reason .sentence")).to_have_count(2)


def test_the_page_and_show_lead_with_the_chain_whose_wording_the_query_is(page, saved):
    wanted = {"varn": "Tony Varn", "Mr Varn": "Tony Varn", "US": "U.S.", "Lukasz": "Łukasz Nowak"}
    wanted |= {"covi": "COVID-19"} | {name: f"Ann {name}" for name in SURNAMES[::8]}
    for query, label in wanted.items():
        find(page, query)
        expect(page.locator("h1")).to_have_text(label)
        shown = [chain["label"] for chain in search(SavedResult(saved), query, 3)["chains"]]
        listed = section(page, "Chains").locator("li a").all_inner_texts()[:3]
        assert bool(listed) == bool(shown)
        assert listed == shown[: len(listed)]  # `show` also has the lone mentions of "said"


def test_headlines_and_stories_are_searched_and_a_text_file_has_its_first_line(page, saved):
    find(page, "lighthouse")
    expect(section(page, "Headlines").locator("li a").first).to_have_text(
        "Report 0 on the lighthouse"
    )
    assert len(search(SavedResult(saved), "lighthouse", 20)["headlines"]) == COUNT // 10
    find(page, "report")
    expect(section(page, "Stories").locator("li")).to_have_count(3)


def test_names_lead_by_their_documents_and_things_have_a_card(page, saved):
    listing = overview(SavedResult(saved), 3)
    people = [person["label"] for person in listing["people"]]
    assert people[0] == "Tony Varn"
    assert not {"Bo Guest", "the minister"} & set(people)
    assert section(page, "People").locator("li a").all_inner_texts()[:3] == people
    assert [thing["label"] for thing in listing["things"]] == ["COVID-19"]
    expect(section(page, "Things")).to_contain_text("COVID-19")
    expect(section(page, "Organizations")).to_contain_text("Norvik Bank")


def test_every_chain_is_listed_and_filters_hold_inside_a_story(page, saved):
    page.get_by_role("link", name="List every chain").click()
    press(page, "Show all")
    listed = page.evaluate("chains.id.length")
    expect(page.locator("#view li")).to_have_count(listed)
    page.go_back()
    page.get_by_text("Filters").click()
    page.select_option("#source", "Daily")
    expect(page.locator("h1")).to_have_text("50 articles")
    section(page, "Stories").locator("li a").first.click()
    page.fill("#from", "2024-01-02")
    page.fill("#to", "2024-05-20")
    page.check("#several")
    page.select_option("#type", "person")
    articles = section(page, "Articles").locator("li")
    assert 0 < articles.count() < 18
    assert all("Daily" in text for text in articles.all_inner_texts())
    assert not any(
        " 1 article" in row for row in section(page, "People").locator("li").all_inner_texts()
    )
    expect(section(page, "Places")).to_have_count(0)


def test_back_keeps_the_place_and_a_new_view_starts_at_its_top(page):
    page.goto(page.url + "#list=person")
    button = page.get_by_role("button", name="Show all")
    expect(button).to_be_in_viewport()
    button.click()
    row = page.locator("#view li a").nth(80)
    row.scroll_into_view_if_needed()
    top = row.bounding_box()["y"]
    row.click()
    expect(page.get_by_role("heading", name="In the articles")).to_be_visible()
    page.go_back()
    expect(page.locator("h1")).to_have_text("People")
    assert row.bounding_box()["y"] == top
    for query in ("varn", "lukasz", "varn"):
        find(page, query)
        assert page.evaluate("byId('view').scrollTop") == 0
        page.evaluate("byId('view').scrollTop = 900")


def test_the_keys(page):
    find(page, "lukasz")
    page.keyboard.type("/varn")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#search")).to_have_value("varn")
    expect(page.locator("#results li a").first).to_be_focused()
    (opener := page.locator("#view h3 a").nth(3)).click()
    expect(page.locator("#document")).to_be_focused()
    page.keyboard.press("Escape")
    expect(opener).to_be_focused()


def test_on_a_phone(page):
    page.set_viewport_size(PHONE)
    assert page.locator("#search").bounding_box()["width"] > 300
    find(page, "varn")
    expect(page.locator("#results li").first).to_be_in_viewport()
    page.locator("#view h3 a").first.click()
    page.locator("#document").get_by_role("link", name="COVID-19").click()
    expect(page.locator("#document")).to_be_hidden()
    expect(page.locator("h1")).to_have_text("COVID-19")
    expect(page.locator("h1")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_any_chain_has_a_timeline_and_a_person_their_quotations(page):
    expect(page.locator(".timeline small").first).to_have_text("2024-01")
    find(page, "covid")
    expect(section(page, "Events, in order")).to_contain_text("2024-01-03")
    find(page, "tony varn")
    expect(page.locator("blockquote").first).to_have_text("“We shall build 0 schools,”")
    page.get_by_role("link", name="Week of 2024-01-08: 7 articles").click()
    expect(page.locator("#view h3")).to_have_count(7)


def test_undated_events_are_in_no_order(page, tmp_path):
    described({name: f"[p Ann Lee] [e sued] [o Norvik] for {name}." for name in "xy"})().save(
        tmp_path
    )
    page.goto((tmp_path / "index.html").as_uri() + "#q=lee")
    expect(section(page, "Events")).to_contain_text("sued")
