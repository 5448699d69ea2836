"""The page of a large result, which loads the rest from files beside it."""

import shutil

import pytest
from made_up import described
from playwright.sync_api import expect

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")

MARKUP = '</script>");alert(1)//\u2028𝒜'


def result(count):
    texts = (f"[p Ann Lee{n % 9}] met [o Norvik] on day {n}. {MARKUP}" for n in range(count))
    return described({f"d{n:02}": text for n, text in enumerate(texts)})()


@pytest.fixture
def in_parts(monkeypatch):
    monkeypatch.setattr("corefweave.results.page.MOST_IN_ONE_FILE", 500)
    monkeypatch.setattr("corefweave.results.page.TEXTS_PER_PART", 2)


@pytest.fixture
def saved(in_parts, tmp_path):
    result(18).save(tmp_path)
    return tmp_path


def test_each_view_loads_only_the_files_that_it_needs(page, tmp_path):
    def loaded():
        return page.evaluate("arrived.size + requests.size")

    first_screen = page.locator("#view li").all_inner_texts()
    assert "Norvik 18 articles" in first_screen
    assert loaded() == 0
    page.get_by_role("link", name="Ann Lee0", exact=True).click()
    expect(page.locator(".sentence")).to_have_count(2)
    assert loaded() == 4 + 2  # the tables, and the texts of its two articles
    page.locator("#home").click()
    assert page.locator("#view li").all_inner_texts() == first_screen
    page.goto(page.url + "text=alert")
    expect(page.locator(".sentence")).to_have_count(18)
    assert loaded() == len(list((tmp_path / "index_files").iterdir()))


def test_typing_while_a_view_loads_is_not_interrupted(page):
    page.evaluate("""() => {
        history.pushState(null, "", "#list=person");
        show();
        byId("search").focus();
        byId("search").value = "ann ";
    }""")
    expect(page.locator("h1")).to_have_text("People")
    expect(page.locator("#search")).to_be_focused()
    expect(page.locator("#search")).to_have_value("ann ")


def test_a_search_of_the_text_that_was_left_while_it_loaded_keeps_its_own_filters(page):
    page.goto(page.url + "#list=person")
    expect(page.locator("h1")).to_have_text("People")
    page.evaluate("go('#text=alert'); go('#list=person&source=None')")
    page.wait_for_function("() => result.texts.every(hasPart)")
    page.go_back()
    expect(page.locator(".sentence")).to_have_count(18)


def test_a_pasted_address_opens_its_article_and_its_text_stays_text(page):
    page.goto(page.url + "#doc=d17")
    page.reload()
    assert page.locator("#document .text").text_content().endswith(f"day 17. {MARKUP}")


def test_a_page_whose_result_has_changed_says_so_and_shows_none_of_the_new(page, tmp_path):
    result(19).save(tmp_path)
    page.get_by_role("link", name="Norvik", exact=True).click()
    expect(page.locator("#loading")).to_contain_text("reload this page")
    page.reload()
    expect(page.locator("#view small").first).to_contain_text("in 19 articles")


def test_a_later_result_removes_the_parts_of_the_earlier_and_no_other_file(in_parts, tmp_path):
    result(18).save(tmp_path)
    (own := tmp_path / "index_files/notes.js").write_text("mine")
    result(2).save(tmp_path, replace=True)
    assert list(own.parent.iterdir()) == [own]
