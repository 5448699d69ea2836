import errno
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from corefweave import Document, Mention, Resolution
from corefweave.components.links import link_table
from corefweave.components.state import State
from corefweave.formats.conll import read_mentions, split_documents
from corefweave.text.collection import Collection

MARKUP = "</script><img src=x onerror=document.title=1>"
TEXTS = {
    "a": f"😀 [Ann_Lee] {{=1+1}} {MARKUP}. [She] {{left}}.",
    "b": "Café owner [Lee] {=1+1} again.",
    "c": "[Lee] sat by [Bo].",
}


def marked(name, text, **columns):
    """Entities are in square brackets, and events in curly ones."""
    plain, mentions = "", []
    for letter in text:
        if letter in "[{":
            start = len(plain)
        elif letter in "]}":
            kind = "entity" if letter == "]" else "event"
            mentions.append(Mention(start=start, end=len(plain), kind=kind))
        else:
            plain += letter.replace("_", " ")
    return Document(id=name, text=plain, mentions=mentions, **columns)


def resolution(names="abc", previous=None, path=("↑ causal",), scope="collection"):
    """Lee is one chain, and the formula another."""
    dates = {"a": "2024-05-03", "b": "2024-05-02", "c": "2024-05-01"}
    collection = Collection(marked(n, TEXTS[n], date=dates[n], source="@wire") for n in names)
    words = [" ".join(collection.mention_words(mention)) for mention in collection.mentions]
    links = []
    for forms, score in ((("Ann Lee", "Lee", "She"), 0.9), (("= 1 + 1",), 0.6)):
        first, *others = (mention for mention, word in enumerate(words) if word in forms)
        links += [(first, other, score) for other in others]
    table = link_table(links, "resolver")
    table["bridge"], table["path"] = [(MARKUP,)] * len(links), [path] * len(links)
    return Resolution(State(collection, table), list(names), scope, previous)


def test_the_chain_table_leads_with_wide_chains_and_runs_no_formula(tmp_path):
    resolution().save(tmp_path)
    table = pd.read_csv(tmp_path / "chains.csv")
    columns = ["label", "size", "documents", "first_date", "last_date", "confidence", "sources"]
    assert table[columns].to_numpy().tolist() == [
        ["Ann Lee", 4, 3, "2024-05-01", "2024-05-03", 0.9, "'@wire"],
        ["'=1+1 (Ann Lee)", 2, 2, "2024-05-02", "2024-05-03", 0.6, "'@wire"],
    ]
    resolution().save(tmp_path, singletons="keep")
    assert len(pd.read_csv(tmp_path / "chains.csv")) == 4


def test_the_mention_table_has_exact_offsets_and_the_users_columns(tmp_path):
    result = resolution()
    result.save(tmp_path)
    table, texts = result.to_dataframe(), {d.id: d.text for d in result.documents}
    assert [texts[m.document][m.start : m.end] for m in table.itertuples()] == list(table.text)
    assert list(table.source) == ["@wire"] * 8
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "mentions.parquet"), table)


def test_the_conll_export_holds_the_same_chains(tmp_path):
    resolution().save(tmp_path)
    (lines,) = split_documents(tmp_path / "entities.conll").values()
    found = {
        " ".join(line.split()[3] for line in lines[first : last + 1]): chain
        for (first, last), chain in read_mentions(lines, "export").items()
    }
    assert found["Ann Lee"] == found["She"] == found["Lee"] != found["Bo"]


def test_a_chain_keeps_its_id_when_articles_are_added(tmp_path):
    def lee(result):
        return next(chain.id for chain in result.chains if "Lee" in chain.mentions[0].text)

    assert lee(resolution("bc")) == lee(resolution("abc"))  # a later article
    resolution("ab").save(tmp_path)
    assert lee(resolution("ab")) == lee(resolution("abc", tmp_path))  # an earlier one


def test_a_full_disk_spares_the_earlier_result(tmp_path, monkeypatch):
    def half_written(table, path, **options):
        path.write_bytes(b"PAR1")
        raise OSError(errno.ENOSPC, "No space left on device")

    resolution("ab").save(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.setattr("pyarrow.parquet.write_table", half_written)
    with pytest.raises(OSError, match="No space"):
        resolution().save(tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_save_that_fails_half_way_into_place_is_undone(tmp_path):
    resolution("ab").save(tmp_path)
    (tmp_path / "rucoco").write_text("in the way")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(FileExistsError):
        resolution(scope="document").save(tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_second_save_removes_the_firsts_files_and_none_of_the_users(tmp_path):
    resolution().save(tmp_path)
    resolution(scope="document").save(tmp_path)
    assert not (tmp_path / "events.conll").exists()
    mine = [tmp_path / name for name in ("notes.txt", "rucoco/mine.json", "rucoco/b.json")]
    for path in mine:
        path.write_text("{}")
    resolution("a", scope="document").save(tmp_path)
    assert {path.stem for path in tmp_path.glob("rucoco/*")} == {"a", "b", "mine"}
    assert [path.read_text() for path in mine] == ["{}"] * 3


def test_the_page_keeps_the_bridges_of_a_model_without_trees(tmp_path):
    resolution(path=()).save(tmp_path)
    assert '{"bridge":["' in (tmp_path / "index.html").read_text()


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_page_in_a_browser(tmp_path):
    resolution().save(tmp_path)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((tmp_path / "index.html").as_uri())
        labels = page.locator("#chains b")
        expect(labels).to_have_text(["Ann Lee", "=1+1 (Ann Lee)"])
        expect(page.locator("#chain > .sentence mark")).to_have_text(
            ["Lee", "Lee", "Ann Lee", "She"]
        )

        page.locator("#chain summary").first.click()
        for part in ("Score 0.90", MARKUP, "↑ causal"):
            expect(page.locator(".reason").first).to_contain_text(part)
        page.locator("#chain h3 button").last.click()
        expect(page.locator("#document mark.chosen")).to_have_text(["Ann Lee", "She"])
        expect(page.locator("#document")).to_contain_text(MARKUP)

        page.check("#singletons")
        expect(labels).to_have_count(4)
        page.select_option("#kind", "entity")
        expect(labels).to_have_text(["Ann Lee", "Bo"])
        page.fill("#search", "SHE")
        expect(labels).to_have_text(["Ann Lee"])
        assert (page.locator("img").count(), len(requests), errors) == (0, 1, [])
