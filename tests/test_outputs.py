import errno
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import networkx as nx
import openpyxl
import pandas as pd
import pytest
from made_up import id_of, linked, resolution

from corefweave import CorefweaveError, Document, write_documents
from corefweave.formats.conll import read_mentions, split_documents
from corefweave.storage.folders import holding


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
    assert table.set_index("text").sentence["She"] == "She left."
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
    assert lee(resolution("abc")) != lee(resolution("ab"))  # an earlier one, without the folder
    assert lee(resolution("abc", tmp_path)) == lee(resolution("ab"))


def test_a_full_disk_spares_the_earlier_result(tmp_path, monkeypatch):
    def half_written(writer, table):
        raise OSError(errno.ENOSPC, "No space left on device")

    resolution("ab").save(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.setattr("pyarrow.parquet.ParquetWriter.write_table", half_written)
    with pytest.raises(OSError, match="No space"):
        resolution().save(tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_save_that_fails_half_way_into_place_is_undone(tmp_path, monkeypatch):
    def failing(source, target, replace=os.replace):
        if Path(source).parts[-2:] == ("new", "stories.csv"):
            raise OSError(errno.EIO, "Input/output error")
        replace(source, target)

    resolution("ab").save(tmp_path)
    monkeypatch.setattr(os, "replace", failing)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(CorefweaveError, match="Input/output error"):
        resolution().save(tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_second_save_removes_the_firsts_files_and_none_of_the_users(tmp_path):
    resolution().save(tmp_path)
    assert (tmp_path / "events.conll").exists()
    resolution(scope="document").save(tmp_path)
    assert not (tmp_path / "events.conll").exists()
    mine = [tmp_path / name for name in ("notes.txt", "rucoco/mine.json", "rucoco/b.json")]
    for path in mine:
        path.write_text("{}")
    assert (tmp_path / "rucoco/c.json").exists()
    resolution("a", scope="document").save(tmp_path, replace=True)
    assert {path.stem for path in tmp_path.glob("rucoco/*")} == {"a", "b", "mine"}
    assert [path.read_text() for path in mine] == ["{}"] * 3


def test_an_id_follows_the_name_that_it_had_and_not_the_larger_part(tmp_path):
    text = "[Ann_Lee] met [Bo]. [He] said [he] knew [him]."
    linked({"a": text}, ["Ann Lee", "He", "he", "him"]).save(tmp_path)
    before = id_of(linked({"a": text}, ["Ann Lee", "He", "he", "him"]), "Ann Lee")
    after = linked({"a": text}, ["Bo", "He", "he", "him"], previous=tmp_path)
    assert id_of(after, "Ann Lee") == before != id_of(after, "Bo")


def test_an_id_stays_with_its_text_when_row_numbers_shift(tmp_path):
    first = linked({"1": "[Ann] left."})
    first.save(tmp_path)
    after = linked({"1": "[Bob] left.", "2": "[Ann] left."}, previous=tmp_path)
    assert id_of(after, "Ann") == id_of(first, "Ann") != id_of(after, "Bob")


def test_every_document_of_a_chain_is_in_some_table(tmp_path):
    linked({str(n): f"[Lee] won {n}." for n in range(8)}, ["Lee"]).save(tmp_path)
    assert pd.read_csv(tmp_path / "chains.csv").document_ids[0].endswith("and 3 more")
    assert sorted(pd.read_csv(tmp_path / "chain_documents.csv").document) == list(range(8))


def test_the_workbook_and_the_graph_keep_text_as_text(tmp_path):
    texts = {"a": "[=A1] met [<b>&\x01B] .", "b": "[=A1] met [<b>&\x01B] again."}
    linked(texts, ["=A1"], ["<b>&\x01B"]).save(tmp_path, xlsx=True, graphml=True)
    workbook = openpyxl.load_workbook(tmp_path / "chains.xlsx")
    cells = [cell for sheet in workbook for row in sheet.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells if cell.value == "=A1"} == {"s"}
    assert [row[-1] for row in workbook["mentions"].values].count("=A1 met <b>&\ufffdB again.") == 2
    graph = nx.read_graphml(tmp_path / "chains.graphml")
    assert sorted(label for _, label in graph.nodes(data="label")) == ["<b>&\ufffdB", "=A1"]
    assert [weight for *_, weight in graph.edges(data="weight")] == [2]

    linked(texts).save(tmp_path)
    assert not list(tmp_path.glob("chains.[xg]*"))


def test_rucocos_scorer_finds_its_names_and_no_two_differ_only_in_case(tmp_path):
    texts = {"X.txt": "[Ann] and [Ann].", "x.txt": "[Bo] and [Bo].", "con": "[Cy]."}
    linked(texts, ["Ann"], ["Bo"], scope="document").save(tmp_path)
    names = [path.name for path in tmp_path.glob("rucoco/*")]
    assert {"X.txt.json", "X.json"} <= set(names)
    assert len({name.lower() for name in names} - {"con.json"}) == 5


def test_a_folder_that_another_run_holds_is_refused(tmp_path):
    with (
        holding(tmp_path),
        ThreadPoolExecutor() as other,
        pytest.raises(CorefweaveError, match="in use"),
    ):
        other.submit(resolution().save, tmp_path).result()
    assert not (tmp_path / "chains.csv").exists()


def test_a_folder_that_cannot_be_written_is_named(tmp_path, monkeypatch):
    def refuse(prefix, dir):
        raise PermissionError(errno.EACCES, "Permission denied", f"{dir}/{prefix}x")

    monkeypatch.setattr("corefweave.storage.folders.mkdtemp", refuse)
    with (
        pytest.raises(OSError, match=f"to the folder {tmp_path}: Permission denied$"),
        holding(tmp_path),
    ):
        pytest.fail("the work began")


def test_the_saved_documents_are_those_that_a_program_is_given(model, stories, tmp_path):
    columns = {"score": float("nan"), "day": date(2024, 2, 1), "tags": {"a": [1, "é"]}}
    raw = [Document(id=story.id, text=story.text, **columns) for story in stories[:2]]
    result = model.resolve([*raw, stories[2]])
    result.save(tmp_path / "out")
    write_documents(tmp_path / "given.jsonl", result.documents)
    assert (tmp_path / "out/documents.jsonl").read_text() == (tmp_path / "given.jsonl").read_text()
