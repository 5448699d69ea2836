"""A user's table of names."""

import csv

import openpyxl
import pandas as pd
import pytest
from typer.testing import CliRunner

from corefweave import CorefweaveError, load
from corefweave.cli import app
from corefweave.results.known_names import read_names

TEXTS = {
    "a": "Norvik Bank hired Ann Lee in Oslo. She starts in May.",
    "b": "Staff call their employer the Vault. Dr Ann Lee told us so.",
    "c": "Norvik Bank Sweden opened a branch, the Oslo Courier said. Apple declined to comment.",
}
BANK = {"name": "Norvik Bank ASA", "aliases": "Norvik Bank | the Vault", "type": "Company", "id": 7}


def wordings(result, label):
    (chain,) = (chain for chain in result.chains if chain.label == label)
    return sorted((mention.document, mention.text) for mention in chain.mentions)


def table(folder):
    with (folder / "chains.csv").open(encoding="utf-8-sig") as file:
        return {row["label"]: row for row in csv.DictReader(file)}


def test_a_row_is_one_chain_with_its_label_type_and_id(model, tmp_path, caplog):
    result = model.resolve(TEXTS, names=[BANK, "Apple", "Oslo", "US", "Branch"])
    assert {("a", "Norvik Bank"), ("b", "the Vault")} <= {*wordings(result, "Norvik Bank ASA")}
    assert wordings(result, "Apple") == [("c", "Apple")]
    assert ("c", "the Oslo Courier") not in wordings(result, "Oslo")
    assert "no document has: 2 ('US'; 'Branch')" in caplog.text
    result.save(tmp_path)
    rows = table(tmp_path)
    assert [rows[BANK["name"]][key] for key in ("type", "external_id")] == ["organization", "7"]
    assert (rows["Apple"]["size"], rows["Apple"]["external_id"]) == ("1", "")


def test_two_rows_never_share_a_chain_and_pronouns_follow(model):
    texts = ["Ann Lee resigned. She left. Lee was tired.", "Ann M. Lee resigned."]
    assert any(c.type == "person" and c.documents[1:] for c in model.resolve(texts).chains)
    result = model.resolve(texts, names=["Ann Lee", "Ann M Lee"])
    assert wordings(result, "Ann M Lee") == [("1", "Ann M. Lee")]
    assert [text for _, text in wordings(result, "Ann Lee")] == ["Ann Lee", "Lee", "She"]


def test_a_wording_that_the_model_missed_becomes_a_mention(model):
    result = model.resolve(["They began to regreen the hills."], names=["regreen"])
    assert wordings(result, "regreen") == [("0", "regreen")]


def test_a_correction_wins_over_the_table(model):
    apart = {"apart": [["a", 0, 11], ["b", 26, 35]]}
    result = model.resolve(TEXTS, names=[BANK], corrections=[apart])
    assert not {("a", "Norvik Bank"), ("b", "the Vault")} <= {*wordings(result, BANK["name"])}
    assert sum(chain.external_id == "7" for chain in result.chains) == 1


def test_a_russian_name_is_found_in_any_case():
    texts = ["Мэр встретил Анну Громову в порту.", "Анна Громова ушла в отставку."]
    result = load(lang="ru", scope="collection").resolve(texts, names=["Анна Громова"])
    assert {document for document, _ in wordings(result, "Анна Громова")} == {"0", "1"}


def test_names_are_kept_added_to_and_dropped_by_editing(tmp_path):
    def run(*arguments):
        result = CliRunner().invoke(app, ["resolve", "-o", str(out), *map(str, arguments)])
        assert result.exit_code == 0, result.output
        return {row["external_id"]: label for label, row in table(out).items()}

    out, articles = tmp_path / "out", tmp_path / "articles"
    articles.mkdir()
    for name, text in TEXTS.items():
        (articles / f"{name}.txt").write_text(text)
    (names := articles / "names.csv").write_text("name,id,note\nOslo,=1+1,a town\nAnn Lee,p1,\n")
    assert run(articles, "--names", names).keys() == {"", "'=1+1", "p1"}
    names.write_text("name,aliases,id\nDr Lee,Ann Lee,p2\n")
    assert {"'=1+1": "Oslo", "p2": "Dr Lee"}.items() < run("--names", names).items()
    kept = out / "known_names.csv"
    assert [(r.name, r.id, r.other_cells["note"]) for r in read_names(kept)] == [
        ("Oslo", "=1+1", "a town"),
        ("Dr Lee", "p2", ""),
    ]
    kept.write_text("name,id\nOslo,o\n")
    assert run().keys() == {"", "o"}


def test_a_table_reads_alike_however_it_was_saved(tmp_path):
    wanted = [("Renée Lee", ("Lee", "R. Lee"), "person", "12"), ("Oslo", (), None, None)]
    text = " Name ;Aliases;Type;ID\r\nRenée Lee; Lee|R. Lee| ;Person;12\r\n;;;\r\nOslo\r\nOslo\r\n"
    (tmp_path / "a.csv").write_text(text, "utf-8-sig")
    (tmp_path / "b.txt").write_text(text.replace(";", "\t"), "utf-16")
    rows = [["name", "aliases", "type", "id"], ["Renée Lee", "Lee|R. Lee", "PER", 12]]
    rows.append(["Oslo", None, None, None])
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    workbook.save(tmp_path / "c.xlsx")
    for given in (*sorted(tmp_path.glob("*.*")), pd.DataFrame(rows[1:], columns=rows[0])):
        assert [row[:4] for row in read_names(given)] == wanted


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"Ann Lee\nOslo\n", "it has no column 'name'; its first line is 'Ann Lee'"),
        (b"name,aliases\nAnn Lee,Lee\nBo Lee,lee\n", "line 2 and .*line 3 both have 'lee'"),
        (b"name,type\nOslo,capital\n", "line 2: the type must be one of person, organization"),
        (b"name,id\n,5\n", "line 2 has no name"),
        (b"name\nAcme, Inc.\n", "line 2: it has more than the header's 1 cells"),
        ("name\nRenée\n".encode("cp1252"), "Save it as UTF-8"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, content, message):
    (tmp_path / "names.csv").write_bytes(content)
    with pytest.raises(CorefweaveError, match=message):
        read_names(tmp_path / "names.csv")
