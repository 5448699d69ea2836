import json
import shutil

import pytest
from made_up import MARKUP, id_of, linked, resolution
from playwright.sync_api import expect

from corefweave import Document
from corefweave.results.adding import Intake
from corefweave.results.result import Request

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")

FILLER = "\n\n".join(f"Rain fell for {days} days." for days in range(2, 80))
ARTICLES = {
    "Bridge opens": "Renée O’Dell opened the Vell bridge on Monday. She said that she liked it.",
    "Bridge shuts": f"{FILLER}\n\nRenée O’Dell shut the Vell bridge, and Bo Tan left.\n\n{FILLER}",
    "Abroad": "Ann Tanner spoke.\n\nBBC قالت الحكومة إن الجسر مغلق",
}


@pytest.fixture(scope="module")
def documents():
    urls = "https://example.org/1", "javascript:alert(1)", ""
    return [
        Document(id=f"d{n}", title=title, text=text, date=f"2024-05-0{7 + n}", url=url)
        for n, ((title, text), url) in enumerate(zip(ARTICLES.items(), urls, strict=True))
    ]


@pytest.fixture(scope="module")
def saved(model, documents, tmp_path_factory):
    model._resolve(Intake(documents, []), Request()).save(folder := tmp_path_factory.mktemp("page"))
    return folder


def search(page, query):
    page.fill("#search", query)
    page.press("#search", "Enter")


def test_every_view_has_an_address(page):
    for heading in ("Timeline", "Stories", "People"):
        expect(page.get_by_role("heading", name=heading)).to_be_visible()
    page.get_by_role("link", name="Renée O’Dell", exact=True).click()
    expect(page.locator("h1")).to_have_text("Renée O’Dell")
    expect(page.locator("section", has_text="Appears with")).to_contain_text("Bo Tan")
    page.locator("h3 a").first.click()
    page.reload()
    expect(page.locator("#document h2 a")).to_have_attribute("href", "https://example.org/1")
    page.go_back()
    expect(page.locator("#document")).to_be_hidden()
    page.go_back()
    expect(page.locator("h1")).to_have_text("3 articles")
    page.locator(".timeline a").first.click()
    expect(page.locator("section", has_text="Events, in order")).to_contain_text("2024-05-06")


def test_search(page):
    search(page, "renee o'dell")
    expect(page.locator("#results li").first).to_have_text("Renée O’Dell person · 2 articles")
    expect(page.locator("h1")).to_have_text("Renée O’Dell")
    chain = page.locator("#results li a").first.get_attribute("href").partition("chain=")[2]
    search(page, "tan")
    expect(page.locator("h1")).to_have_text("Bo Tan")
    expect(page.locator("#results li").nth(1)).to_contain_text("Tanner")
    page.get_by_text("Filters").click()
    page.select_option("#type", "place")
    expect(page.locator(".notice")).to_contain_text("The filter hides")
    page.select_option("#type", "")
    search(page, chain)
    expect(page.locator("#results")).to_contain_text("No chain matches")
    search(page, "said that")
    expect(page.locator("#view .sentence")).to_have_text(["She said that she liked it."])


def test_a_mention_opens_its_place_which_another_chain_keeps(page):
    search(page, "renee")
    expect(page.locator("#view .sentence")).to_have_count(3)  # of four mentions
    page.locator("#view mark a").last.click()
    target = page.locator("#document .target")
    expect(target).to_have_text("Renée O’Dell")
    expect(page.locator("#document h2 a")).to_have_count(0)  # its address is no web address
    top = target.bounding_box()["y"]
    assert 0.35 < top / page.viewport_size["height"] < 0.65
    page.locator("#view").get_by_role("link", name="Bo Tan", exact=True).click()
    expect(page.locator("h1")).to_have_text("Bo Tan")
    assert target.bounding_box()["y"] == top


def test_marks_download_corrections_that_are_obeyed(page, model, documents, tmp_path):
    search(page, "renee")
    page.get_by_text("Why linked").last.click()
    expect(page.locator(".reason")).to_contain_text("Same name")
    page.get_by_role("button", name="Split the chain here").click()
    search(page, "bo tan")
    page.get_by_role("button", name="Same as another").click()
    search(page, "tanner")
    page.get_by_role("button", name="Same as “Bo Tan”").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save").click()
    download.value.save_as(path := tmp_path / "marks.jsonl")
    assert [next(iter(json.loads(line))) for line in path.open()] == ["apart", "same"]
    chains = model.resolve(documents, corrections=path).chains
    people = [
        c for c in chains if c.type == "person" and c.label.split()[0] in ("Renée", "Bo", "Ann")
    ]
    assert sorted(c.documents for c in people) == [("d0",), ("d1",), ("d1", "d2")]


def test_keyboard_phone_and_direction(page):
    page.set_viewport_size({"width": 360, "height": 640})
    page.keyboard.type("/tanner\n")
    for _ in range(12):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.textContent") == "Abroad":
            break
    page.keyboard.press("Enter")
    expect(page.locator("#document")).to_be_focused()
    assert page.locator("#document").bounding_box()["height"] == 640
    assert [p.get_attribute("dir") for p in page.locator(".text p").all()] == ["ltr", "rtl"]
    page.keyboard.press("Escape")
    expect(page.locator("#document")).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("path", [(), ("↑ causal",)])
def test_text_stays_text_and_bridges_are_shown(page, tmp_path, path):
    resolution(path=path).save(tmp_path)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "index.html").as_uri())
    search(page, "SHE")
    expect(page.locator("#view mark")).to_have_text(["Lee", "Lee", "Ann Lee", "She"])
    page.get_by_text("Weakest link").click()
    expect(page.locator(".bridge")).to_contain_text(MARKUP)
    expect(page.locator(".path li")).to_have_text(list(path))
    page.locator("h3 a").last.click()
    expect(page.locator("#document .chosen")).to_have_text(["Ann Lee", "She"])
    expect(page.locator("#document")).to_contain_text(MARKUP)
    assert (page.locator("img").count(), len(requests)) == (0, 1)


def test_the_address_of_a_merged_chain_opens_its_successor(browser, tmp_path):
    texts = {"a": "[Ann] left [Ann].", "b": "[Mayor] saw [Mayor]."}
    (first := linked(texts, ["Ann"], ["Mayor"])).save(tmp_path)
    linked(texts, ["Ann", "Mayor"], previous=tmp_path).save(tmp_path)
    page = browser.new_page()
    page.goto(f"{(tmp_path / 'index.html').as_uri()}#chain={id_of(first, 'Mayor')}")
    expect(page.locator("#view")).to_contain_text("Ann left Ann")
    page.close()
