"""What a later run says is new, where ended ids lead, and removing documents."""

import json
import logging
from dataclasses import astuple
from pathlib import Path

import pandas as pd
import pytest
from helpers import resolve, stored, write
from made_up import id_of, linked
from typer.testing import CliRunner

from corefweave import CorefweaveError
from corefweave.cli import app

MONDAY = "Mayor Ann Lee opened the Vell bridge. She thanked Bo Tan."
TUESDAY = "Ann Lee met Cy Orr. Orr doubted Lee."
TEXTS = {"a": "[Ann] met [Bo]. [Ann] left [Bo].", "b": "[Mayor] spoke. [Mayor] saw [Cy]."}


@pytest.fixture(autouse=True)
def days(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write({"mon.txt": MONDAY, "tue.txt": TUESDAY})


def command(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).output


def test_each_kind_of_change():
    first = linked(TEXTS | {"c": "[Di] and [Di]."}, ["Ann"], ["Bo"], ["Mayor"], ["Di"])
    first.save("o")
    assert first.changes == [] and not Path("o/changes.csv").exists()
    later = linked(
        TEXTS | {"d": "[Cy] came."}, ["Ann", "Mayor"], ["Bo"], ["Cy"], previous=Path("o")
    )
    ann, mayor, cy, di = (id_of(first, name) for name in ("Ann", "Mayor", "Cy", "Di"))
    assert list(map(astuple, later.changes)) == [
        (cy, "new", None, "Cy", 1),
        (ann, "grew", None, later.chain(ann).label, 1),
        (mayor, "merged", ann, "Mayor", 0),
        (di, "gone", None, "Di", 0),
    ]
    later.save("o", replace=True)
    table = pd.read_csv("o/changes.csv")
    assert list(table) == ["chain", "change", "into", "label", "new_documents"]
    assert table.change.tolist() == ["new", "grew", "merged", "gone"]
    with pytest.raises(CorefweaveError, match="no chain"):
        later.chain(di)


def test_a_merged_id_leads_on_through_later_merges_until_its_chain_is_back():
    runs = [["Ann"], ["Bo"], ["Mayor"]], [["Ann"], ["Bo", "Mayor"]], [["Ann", "Bo", "Mayor"]]
    for number, chains in enumerate(runs):
        result = linked(TEXTS, *chains, previous=Path("o") if number else None)
        result.save("o")
        if not number:
            mayor = id_of(result, "Mayor")
    assert result.chain(mayor).id == id_of(result, "Ann") != mayor
    (found,) = json.loads(command("show", "o", mayor, "--json"))["chains"]
    assert found["chain"] == id_of(result, "Ann")
    assert f"{mayor} was merged into {found['chain']}." in command("show", "o", mayor)
    parted = linked(TEXTS, *runs[0], previous=Path("o"))
    assert parted.chain(mayor).label == "Mayor"


def test_adding_says_what_is_new_and_removing_takes_it_back(caplog):
    caplog.set_level(logging.INFO, "corefweave")
    resolve("mon.txt", "-o", "o", "--xlsx")
    before = Path("o/chains.csv").read_text()
    resolve("tue.txt", "-o", "o", "--add")
    assert "Chains, new: 1 ('Cy Orr')." in caplog.text
    assert "Chains, grew: 1 ('Ann Lee')." in caplog.text
    with pytest.raises(CorefweaveError, match=r"no document 'wed\.txt'"):
        command("remove", "o", "tue.txt", "wed.txt")
    with pytest.raises(CorefweaveError, match="leave no document"):
        command("remove", "o", "tue.txt", "mon.txt")
    command("remove", "o", "tue.txt")
    assert stored("o") == {"mon.txt": MONDAY} and Path("o/chains.xlsx").exists()
    assert Path("o/chains.csv").read_text() == before
    assert pd.read_csv("o/changes.csv")[["change", "label"]].values.tolist() == [["gone", "Cy Orr"]]


def test_a_program_adds_and_removes_as_documents_come(model):
    result = model.resolve({"mon": MONDAY})
    result.save("o")
    result = model.resolve({"tue": TUESDAY}, previous=result, add=True, remove=["mon"])
    result.save("o")
    assert stored("o") == {"tue": TUESDAY}
    with pytest.raises(CorefweaveError, match="add=True"):
        model.resolve([MONDAY], previous=result, remove="tue")


def test_the_users_own_changes_csv_is_kept():
    resolve("mon.txt", "-o", "o")
    write({"o/changes.csv": "mine"})
    with pytest.raises(CorefweaveError, match=r"changes\.csv would be overwritten"):
        resolve("tue.txt", "-o", "o", "--add")
    assert Path("o/changes.csv").read_text() == "mine"
