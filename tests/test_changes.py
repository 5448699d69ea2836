"""What a later run says is new, where ended ids lead, and removing documents."""

import json
import logging
import shutil
from dataclasses import astuple
from pathlib import Path

import pandas as pd
import pytest
from helpers import ROOT, resolve, stored, write
from made_up import id_of, linked
from typer.testing import CliRunner

from corefweave import CorefweaveError
from corefweave.cli import app

MONDAY = "Mayor Ann Lee opened the Vell bridge. She thanked Bo Tan."
TUESDAY = "Ann Lee has a rival, Cy Orr. Orr is younger than Lee."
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


def test_a_program_neither_undoes_nor_repeats_a_removal(model):
    both = model.resolve({"mon": MONDAY, "tue": TUESDAY})
    both.save("o")
    less = model.resolve([], previous=both, add=True, remove="tue")
    less.save("o")
    with pytest.raises(CorefweaveError, match="'tue' has since been removed"):
        model.resolve({"wed": "Rain fell."}, previous=both, add=True).save("o")
    model.resolve({"tue": TUESDAY}, previous="o", add=True).save("o")
    with pytest.raises(CorefweaveError, match="not added to"):
        model.resolve({"wed": "Rain fell."}, previous=less, add=True).save("o")
    assert list(stored("o")) == ["mon", "tue"]


def test_a_document_is_new_although_rows_have_shifted():
    linked({"0": "[Ann] came.", "1": "[Ann] left."}, ["Ann"]).save("o")
    rows = {"0": "[Ann] sang.", "1": "[Ann] came.", "2": "[Ann] left."}
    (change,) = linked(rows, ["Ann"], previous=Path("o")).changes
    assert (change.change, change.new_documents) == ("grew", 1)


@pytest.mark.parametrize("kept", ["a", "b"])
def test_a_copy_keeps_its_ids_when_the_other_goes(kept):
    first = linked(dict.fromkeys("ab", "[Ann] came."), scope="document")
    first.save("o")
    (chain,) = linked({kept: "[Ann] came."}, previous=Path("o"), scope="document").chains
    assert first.chain(chain.id).documents == chain.documents


def test_nothing_is_removed_from_a_result_whose_model_is_unknown():
    shutil.copytree(ROOT / "tests/goldens/result-4d87ecd", "o")
    with pytest.raises(CorefweaveError, match="does not say which model"):
        command("remove", "o", next(iter(stored("o"))))
