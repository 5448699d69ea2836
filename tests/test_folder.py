"""A result's folder loses nothing: not the user's files, not stored documents, not corrections."""

import errno
import json
import os
import shutil
from itertools import count
from pathlib import Path

import pytest
from helpers import files_in, resolve, stored, write
from made_up import linked, resolution

from corefweave import CorefweaveError
from corefweave.results.saved import SavedResult
from corefweave.storage import cache

GOLDENS = Path(__file__).with_name("goldens")
MONDAY = "Mayor Ann Lee opened the Vell bridge on Monday. She thanked Bo Tan."
TUESDAY = "Ann Lee said that the Vell bridge was safe. Bo Tan doubted her."
LABEL = '{"label": "The mayor", "mention": ["1.txt", 6, 13]}\n'


@pytest.fixture(autouse=True)
def days(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write({"mon/1.txt": MONDAY, "tue/2.txt": TUESDAY})


@pytest.fixture
def no_work(monkeypatch):
    def forbid():
        monkeypatch.setattr("corefweave.runs.load", lambda *_, **__: pytest.fail("work began"))

    return forbid


@pytest.mark.parametrize("name", ["index.html", "chains.csv", "documents.jsonl", "unread.csv"])
def test_a_users_file_is_not_overwritten(name, no_work):
    write({f"o/{name}": "mine"})
    no_work()
    for options in ([], ["--replace"]):
        with pytest.raises(CorefweaveError, match=f"{name} would be overwritten"):
            resolve("mon", "-o", "o", *options)
    with pytest.raises(CorefweaveError, match="would be overwritten"):
        resolution().save("o", replace=True)
    assert files_in("o") == {name: b"mine"}


def test_a_workbook_that_the_user_saved_beside_a_result_stays():
    resolve("mon", "-o", "o")
    write({"o/chains.xlsx": "mine"})
    resolve("mon", "-o", "o")
    with pytest.raises(CorefweaveError, match=r"chains\.xlsx would be overwritten"):
        resolve("mon", "-o", "o", "--xlsx")
    assert Path("o/chains.xlsx").read_text() == "mine"


def test_stored_documents_go_only_with_replace(no_work):
    resolve("mon", "-o", "o")
    resolve("mon", "tue", "-o", "o")
    resolve("tue", "-o", "o", "--replace")
    before = files_in("o")
    no_work()
    with pytest.raises(CorefweaveError, match=r"drop 1 .* '2\.txt'\. Give --add .* --replace"):
        resolve("mon", "-o", "o")
    assert files_in("o") == before
    assert stored("o") == {"2.txt": TUESDAY}


@pytest.mark.parametrize(
    "edit", [f"{MONDAY} More follows.", MONDAY.replace("thanked", "praised"), f"{MONDAY}\r\n"]
)
def test_an_edit_is_no_drop_and_keeps_its_id(edit):
    resolve("mon", "-o", "o")
    write({"later/1.txt": edit})
    resolve("later", "-o", "o")
    assert stored("o") == {"1.txt": edit.replace("\r", "")}


def test_another_text_is_no_edit_for_having_the_same_name_or_footer():
    footer = " Sign up for our newsletter, and follow us on all your favourite networks." * 3
    write(
        {
            "a/1.txt": MONDAY + footer,
            "b/1.txt": f"Norvik Bank has bought its rival Tessel for a song.{footer}",
        }
    )
    resolve("a", "-o", "o")
    with pytest.raises(CorefweaveError, match="would drop 1"):
        resolve("b", "-o", "o")


@pytest.mark.parametrize(
    ("name", "date"), [("tue.jsonl", "2024-05-06"), ("mon.jsonl", "2024-05-07")]
)
def test_a_near_duplicate_of_another_name_or_day_is_no_edit(name, date):
    write({"mon.jsonl": json.dumps({"text": f"{MONDAY} It rose 120.", "date": "2024-05-06"})})
    resolve("mon.jsonl", "-o", "o")
    write({name: json.dumps({"text": f"{MONDAY} It rose 45.", "date": date})})
    with pytest.raises(CorefweaveError, match="would drop 1"):
        resolve(name, "-o", "o")


def test_save_drops_nothing_unasked_even_between_two_callers(model):
    model.resolve({"a": MONDAY}).save("o")
    with pytest.raises(CorefweaveError, match="replace=True"):
        model.resolve({"b": TUESDAY}).save("o")
    first, second = (model.resolve({n: f"{n} left."}, previous="o", add=True) for n in "bc")
    first.save("o")
    with pytest.raises(CorefweaveError, match="such as 'b'"):
        second.save("o")
    assert list(stored("o")) == ["a", "b"]

    edited = model.resolve({"a": f"{MONDAY} More follows."}, previous="o", add=True)
    unaware = model.resolve({"c": "Cy left."}, previous="o", add=True)
    edited.save("o")
    with pytest.raises(CorefweaveError, match="such as 'a'"):
        unaware.save("o")
    unaware.save("o", replace=True)
    assert stored("o")["a"] == MONDAY


def test_corrections_written_or_deleted_during_a_run_stay_so(model, caplog):
    gone, new = ({"label": name, "mention": ["a", 6, 13]} for name in ("Gone", "New"))
    model.resolve({"a": MONDAY}, corrections=[gone]).save("o")
    result = model.resolve({"b": TUESDAY}, previous="o", add=True, corrections=[json.loads(LABEL)])
    write({"o/corrections.jsonl": f"{json.dumps(new)}\n{{half a line"})
    result.save("o")
    kept = Path("o/corrections.jsonl").read_text()
    assert ("The mayor" in kept, "Gone" in kept) == (True, False)
    assert kept.splitlines()[1:] == [json.dumps(new), "{half a line"]
    assert "has not followed: 2" in caplog.text


@pytest.mark.parametrize("names", ["mentions.parquet", "*.csv", "*.[cph]*"])
def test_derived_files_are_made_again(names):
    for _ in range(2):  # the second run adds changes.csv
        resolve("mon", "-o", "o")
    before = files_in("o")
    for command in ([], ["tue", "--add"]):
        for path in list(Path("o").glob(names)):
            path.unlink()
        resolve("-o", "o", *command)
        assert command or files_in("o") == before
    assert list(stored("o")) == ["1.txt", "2.txt"]


def test_a_result_without_its_documents_is_not_added_to():
    resolve("mon", "-o", "o")
    Path("o/documents.jsonl").unlink()
    with pytest.raises(CorefweaveError, match=r"documents\.jsonl is missing"):
        resolve("tue", "-o", "o", "--add")


def killed_at(step, work):
    """Whether a child process died, with no clean-up, just before its nth change to a folder."""
    if pid := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        assert status in (0, 9)
        return status == 9
    steps = count()

    def dying(change):
        return lambda *given, **named: (
            os._exit(9) if next(steps) == step else change(*given, **named)
        )

    try:
        for name in ("replace", "rename", "unlink", "rmdir", "mkdir"):
            setattr(os, name, dying(getattr(os, name)))
        work()
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the save is killed in a fork")
def test_a_save_that_is_killed_at_any_step_leaves_one_whole_result():
    texts = {"a": "[Ann_Lee] left.", "b": "[Lee] won."}
    linked({"a": texts["a"]}, corrections=[{"label": "Mayor", "mention": ["a", 0, 7]}]).save(
        "before", resolved_text=True
    )
    later = linked(texts, ["Ann Lee", "Lee"], previous=Path("before"))
    later.save(shutil.copytree("before", "after"))
    wholes, outcomes = [files_in("before"), files_in("after")], []
    for step in count():
        folder = Path(shutil.copytree("before", f"o{step}"))
        if not killed_at(step, lambda folder=folder: later.save(folder)):
            break
        if step % 4 == 0:  # and so is the recovery, now and then
            killed_at(step % 7, lambda folder=folder: SavedResult(folder))
        SavedResult(folder)
        outcomes.append(wholes.index(files_in(folder, hidden=[".result.json"])))
        later.save(folder)
        assert files_in(folder) == wholes[1]
    assert outcomes == sorted(outcomes) and min(outcomes.count(0), outcomes.count(1)) > 20


@pytest.mark.parametrize("moves", [1, 5, 12, 13, 20])
def test_a_save_that_the_last_release_left_half_done_is_finished(moves):
    golden = GOLDENS / "result-4d87ecd"
    folder = Path(shutil.copytree(golden, "o"))
    new = Path(shutil.copytree(golden, "o/.saving-x/new"))
    names = sorted(path.name for path in golden.iterdir())
    steps = [(folder / name, new.with_name(str(n))) for n, name in enumerate(names)]
    for source, target in [*steps, *((new / name, folder / name) for name in names)][:moves]:
        source.replace(target)
    resolve("mon", "-o", "o", "--add")
    assert list(stored("o")) == ["mon/1.txt", "tue/1.txt"]
    assert "The mayor" in Path("o/chains.csv").read_text()


def test_an_old_half_done_save_does_not_undo_a_later_result():
    resolve("tue", "-o", "o")
    shutil.copytree(GOLDENS / "result-4d87ecd", "o/.saving-x/new")
    write({"o/.saving-x/0": "{}"})
    resolve("-o", "o")
    assert list(stored("o")) == ["2.txt"]
    assert Path("o/.saving-x/new/documents.jsonl").exists()


def test_inputs_inside_the_output_folder_are_read_and_a_result_inside_an_input_is_not():
    write({"export.csv": "text\nNorvik Bank bought Tessel."})
    for _ in range(2):
        resolve("mon", "export.csv", "-o", ".")
        assert list(stored(".")) == ["1.txt", "export.csv:1"]
    for golden in ("result", "result-4d87ecd"):
        shutil.copytree(GOLDENS / golden, f"mon/{golden}")
    write({"mon/result/mine.txt": TUESDAY})
    resolve("mon", "-o", "o")
    assert list(stored("o")) == ["1.txt", "result/mine.txt"]


def test_a_table_that_is_open_in_excel_is_named_before_the_work(monkeypatch, no_work):
    def as_on_windows(source, target, replace=os.replace):
        if Path("o/chains.csv") in (Path(source), Path(target)):
            raise PermissionError(errno.EACCES, "used by another process")
        replace(source, target)

    resolve("mon", "-o", "o")
    monkeypatch.setattr(os, "replace", as_on_windows)
    no_work()
    with pytest.raises(CorefweaveError, match=r"chains\.csv cannot be replaced\. If Excel"):
        resolve("tue", "-o", "o", "--add")


@pytest.mark.parametrize("code", [errno.EROFS, errno.ENOSPC, errno.EACCES])
def test_a_cache_that_cannot_be_written_changes_no_result(model, monkeypatch, caplog, code):
    def refusing(source, target):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "replace", refusing)
    found = model.resolve([MONDAY, MONDAY, TUESDAY]).documents
    assert caplog.text.count(f"{os.strerror(code)}. The result is the same") == 1
    monkeypatch.setattr(os, "replace", os.rename)
    assert found == model.resolve([MONDAY, MONDAY, TUESDAY]).documents


def test_a_model_that_needs_a_cache_gets_a_temporary_one(tiny, monkeypatch, caplog):
    expected = tiny.resolve([MONDAY, TUESDAY]).documents
    monkeypatch.setenv("COREFWEAVE_CACHE", "mon/1.txt/cache")
    assert tiny.resolve([MONDAY, TUESDAY]).documents == expected
    assert "Cannot write to the cache in mon/1.txt/cache" in caplog.text
    assert list(cache.writable_cache().rglob("*.safetensors"))


def test_two_writers_of_one_cache_entry_do_not_race(model, monkeypatch, caplog):
    def loses(source, target):
        shutil.copy(source, target)
        raise PermissionError(errno.EACCES, "used by another process")

    monkeypatch.setattr(os, "replace", loses)
    assert model.resolve([MONDAY, MONDAY]).chains
    assert not caplog.text
