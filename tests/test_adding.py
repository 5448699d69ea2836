"""The daily routine: the same articles again, new ones under old names, and updates."""

import json
import logging
import shutil
from pathlib import Path

import pandas as pd
import pytest
from helpers import resolve, stored, write

from corefweave import CorefweaveError, read_documents
from corefweave.results.saved import SavedResult

MONDAY = "Mayor Ann Lee opened the Vell bridge on Monday. She thanked Bo Tan."
TUESDAY = "Ann Lee said that the Vell bridge was safe. Bo Tan doubted her."
FRIDAY = "Norvik Bank bought its rival Tessel."


@pytest.fixture(autouse=True)
def days(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write({"mon/1.txt": MONDAY, "tue/1.txt": TUESDAY})


def columns(folder):
    return {d.id: d.model_extra for d in read_documents(Path(folder, "documents.jsonl"))}


def test_ids_do_not_depend_on_how_the_inputs_were_typed(tmp_path, caplog):
    caplog.set_level(logging.INFO, "corefweave")
    write({"fix.jsonl": '{"label": "The mayor", "mention": ["1.txt", 6, 13]}'})
    resolve("mon", "-o", "o", "--corrections", "fix.jsonl")
    resolve("./mon/", tmp_path / "tue", "-o", "o", "--add")
    assert "New documents: 1. Already stored: 1." in caplog.text
    resolve("tue/1.txt", "tue/../mon", "mon/1.txt", "-o", "o", "--add")
    resolve("tue", "mon", "-o", "o")
    resolve(tmp_path / "mon", "tue/.", "-o", "at-once")
    assert stored("o") == stored("at-once") == {"1.txt": MONDAY, "tue/1.txt": TUESDAY}
    assert "The mayor" in Path("o/chains.csv").read_text()


def test_a_fresh_export_adds_only_its_new_rows():
    write({"export.csv": f"row,source,text\n1,Post,{MONDAY}"})
    resolve("export.csv", "-o", "o")
    write({"export.csv": f"row,source,text\n1,Post,{FRIDAY}\n2,Star,{MONDAY}\n3,Post,{MONDAY}"})
    for _ in range(2):
        resolve("export.csv", "-o", "o", "--add")
        assert stored("o") == {
            "export.csv:1": MONDAY,
            "export.csv:1~2": FRIDAY,
            "export.csv:2": MONDAY,
        }
    assert [row["source"] for row in columns("o").values()] == ["Post", "Post", "Star"]


def test_a_row_is_known_however_its_times_are_written_and_whatever_its_file_is_called():
    write({"a.csv": f"date,scraped,text\n2024-02-01,Mon 5 Feb 2024,{MONDAY}"})
    write({"b.csv": f"date,scraped,text\n1 Feb 2024,Tue 6 Feb 2024,{MONDAY}"})
    resolve("a.csv", "-o", "o")
    resolve("a.csv", "b.csv", "-o", "o", "--add")
    assert list(stored("o")) == ["a.csv:1"]


def test_adding_in_python_keeps_the_extra_files(model):
    model.resolve([MONDAY]).save("o", xlsx=True)
    model.resolve([TUESDAY], previous="o", add=True).save("o")
    assert Path("o/chains.xlsx").exists()


def test_a_new_text_under_the_users_id_is_an_update(caplog):
    write({"a.csv": f"id,source,date,text\nx,Post,2024-05-01,{MONDAY}\ny,Star,,{TUESDAY}"})
    write({"b.csv": f"id,source,date,text\nx,,2024-05-02,{FRIDAY}"})
    resolve("a.csv", "-o", "o")
    resolve("b.csv", "-o", "o", "--add")
    assert stored("o") == {"x": FRIDAY, "y": TUESDAY}
    assert columns("o")["x"] == {"source": "Post", "date": "2024-05-02"}
    assert "Updated with a new text: 1, such as 'x'" in caplog.text


@pytest.mark.parametrize("wrap", [list, lambda texts: pd.DataFrame({"text": texts})])
def test_a_place_in_a_list_is_no_id_to_update(model, wrap):
    model.resolve(wrap([MONDAY])).save("o")
    model.resolve(wrap([TUESDAY, MONDAY]), previous="o", add=True).save("o")
    assert stored("o") == {"0": MONDAY, "0~2": TUESDAY}


def test_a_resolution_serves_as_its_folder_does(model):
    label = {"label": "The mayor", "mention": ["a", 6, 13]}
    first = model.resolve({"a": MONDAY}, corrections=[label], threshold=0.6)
    first.save("o")
    added = [model.resolve({"b": TUESDAY}, previous=given, add=True) for given in (first, "o")]
    assert added[0].documents == added[1].documents
    assert added[0].chains == added[1].chains
    model.resolve({"a": FRIDAY}, previous=added[0], add=True).save("o")
    assert stored("o") == {"a": FRIDAY, "b": TUESDAY}
    assert SavedResult(Path("o")).notes.options.threshold == 0.6
    with pytest.raises(CorefweaveError, match="a Resolution or a folder, not a list"):
        model.resolve([MONDAY], previous=[first])


def test_adding_keeps_the_options_that_it_is_not_given(tiny_model, tmp_path, monkeypatch):
    shutil.copytree(tiny_model, "mine")
    options = (
        "--threshold",
        "0.7",
        "--singletons",
        "keep",
        "--effort",
        "accurate",
        "--model",
        "mine",
    )
    resolve("mon", "tue", "-o", "at-once", *options)
    resolve("mon", "-o", "o", *options)
    monkeypatch.chdir("tue")
    resolve(".", "-o", "../o", "--add")
    monkeypatch.chdir(tmp_path)
    for name in (".result.json", "chains.csv"):
        assert Path("o", name).read_text() == Path("at-once", name).read_text()

    shutil.rmtree("mine")
    with pytest.raises(CorefweaveError, match="no longer there"):
        resolve("-o", "o")
    resolve("-o", "o", "--model", "default", "--effort", "fast")
    kept = json.loads(Path("o/.result.json").read_text())["options"]
    assert (kept["model"], kept["effort"], kept["threshold"]) == (None, "fast", 0.7)


def test_adding_to_a_mistyped_folder_is_refused(model):
    for folder in ("typo", "tue"):
        with pytest.raises(CorefweaveError, match="holds no result to add to"):
            resolve("mon", "-o", folder, "--add")
    with pytest.raises(CorefweaveError, match="holds no result to add to"):
        model.resolve([MONDAY], previous="typo", add=True)
    assert not Path("typo").exists()
    Path("new").mkdir()
    resolve("mon", "-o", "new", "--add")
    assert list(stored("new")) == ["1.txt"]


def test_every_file_of_corrections_counts():
    for name, start, end in (("Mayor", 6, 13), ("Doubter", 60, 66)):
        write({f"{name}.jsonl": json.dumps({"label": name, "mention": ["1.txt", start, end]})})
    resolve("mon", "-o", "o", "--corrections", "Mayor.jsonl", "--corrections", "Doubter.jsonl")
    assert {"Mayor", "Doubter"} <= set(pd.read_parquet("o/mentions.parquet").label)


@pytest.mark.parametrize("add", [[], ["--add"]])
def test_a_result_of_the_last_release_keeps_its_ids_and_corrections(add):
    golden = Path(__file__).with_name("goldens") / "result-4d87ecd"
    shutil.copytree(golden, "o")
    write({"fri/1.txt": FRIDAY})
    resolve("mon", "tue", "fri", "-o", "o", *add)
    assert stored("o") == {"mon/1.txt": MONDAY, "tue/1.txt": TUESDAY, "1.txt": FRIDAY}
    before, after = (pd.read_csv(Path(f, "chains.csv")).set_index("label") for f in (golden, "o"))
    assert after.chain["The mayor"] == before.chain["The mayor"]
    assert Path("o/resolved.jsonl").exists() == bool(add)


@pytest.mark.parametrize(
    ("header", "options"),
    [
        ("Publication Date,scraped", []),
        ("published,updated", []),
        ("datePublished,x", []),
        ("Date (GMT),x", []),
        ("day,date", ["--date-column", "Day"]),
    ],
)
def test_the_column_of_dates_is_found_or_named(header, options):
    write({"a.csv": f"{header},text\n2024-05-01,2025-01-01,{MONDAY}"})
    resolve("a.csv", "-o", "o", *options)
    assert set(pd.read_csv("o/chains.csv").first_date) == {"2024-05-01"}
    assert "2025-01-01" in columns("o")["a.csv:1"].values()
    write({"b.csv": f"{header},text\n2024-05-02,2025-01-01,{TUESDAY}"})
    resolve("b.csv", "-o", "o", "--add")
    assert pd.read_csv("o/chains.csv").last_date.max() == "2024-05-02"
