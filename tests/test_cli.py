import json
import subprocess
import sys

import pytest
from helpers import corefweave
from typer.testing import CliRunner

from corefweave import CorefweaveError, read_documents, write_documents
from corefweave.cli import app
from corefweave.formats.rs3 import read_tree

RECORD = {
    "id": "a1",
    "text": "😀 The dam\u2028burst.",
    "mentions": [{"start": 10, "end": 15, "kind": "event", "chain": "old", "note": None}],
    "date": "5 May",
    "source": {"pages": [1, 2.5]},
}
LINE = json.dumps(RECORD, ensure_ascii=False)


@pytest.mark.parametrize(
    "content", [LINE, f"\ufeff{LINE}\r\n\r\n", f"\n  \n{LINE}\n", json.dumps(RECORD)]
)
def test_documents_survive_a_round_trip_however_they_were_saved(tmp_path, content):
    (tmp_path / "in.jsonl").write_bytes(content.encode())
    write_documents(tmp_path / "out.jsonl", read_documents(tmp_path / "in.jsonl"))
    assert json.loads((tmp_path / "out.jsonl").read_bytes()) == RECORD


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{LINE}\n{LINE[:-1]}".encode(), "line 2: Invalid JSON"),
        (json.dumps([RECORD]).encode(), "Each line must be one document"),
        (b'{"id": "a"}', "text: Field required"),
        (LINE.replace("15", "99").encode(), "the span 10-99 is not within the 16 characters"),
        (LINE.replace("15", "10").encode(), "the mention at 10-10 is blank"),
        (LINE.replace("event", "Event").encode(), "'event' or 'entity', not 'Event'"),
        (b'{"id": "a", "text": "caf\xe9"}', "is not UTF-8"),
        pytest.param(
            json.dumps({"id": "a", "text": "x" * 2_000_001}).encode(),
            "the limit is 2,000,000",
            id="long",
        ),
    ],
)
def test_bad_lines_are_named(tmp_path, content, message):
    (tmp_path / "in.jsonl").write_bytes(content)
    with pytest.raises(CorefweaveError, match=message):
        read_documents(tmp_path / "in.jsonl")


def test_resolve_and_then_score(tiny_project, tiny_model, tmp_path):
    gold = tiny_project / "results/demo/evaluation/gold.jsonl"
    resolved = corefweave("resolve", gold, "-o", tmp_path / "out", "--model", tiny_model)
    assert (resolved.returncode, resolved.stdout) == (0, "")
    assert "5 documents" in resolved.stderr
    report = json.loads(
        corefweave("score", gold, tmp_path / "out/documents.jsonl", "--json").stdout
    )
    metrics = json.loads((tiny_project / "results/demo/metrics.json").read_text())
    assert report["event"]["conll"] == pytest.approx(metrics["fast"]["event"]["conll"], abs=0.01)


def test_a_broken_file_is_named_and_the_rest_resolved(tiny_model, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/good.txt").write_text("The dam burst.")
    (tmp_path / "in/empty.txt").touch()
    result = corefweave("resolve", tmp_path / "in", "-o", tmp_path / "out", "--model", tiny_model)
    assert result.returncode == 3
    assert "empty.txt" in result.stderr.splitlines()[-1]
    assert [d.id for d in read_documents(tmp_path / "out/documents.jsonl")] == ["good.txt"]


def test_parse_writes_a_tree_over_the_whole_text(tiny_model, tmp_path):
    text = "The dam <b> burst & fell. Rain had come. Nobody was hurt."
    (tmp_path / "in.jsonl").write_text(json.dumps({"id": "../up", "text": text}))
    result = corefweave("parse", tmp_path / "in.jsonl", "-o", tmp_path / "o", "--model", tiny_model)
    assert result.returncode == 0, result.stderr
    (path,) = (tmp_path / "o").iterdir()
    edus, tree = read_tree(path.read_bytes())
    assert "".join(edus).replace(" ", "") == text.replace(" ", "")
    assert len(tree) == len(edus) - 1 >= 2

    path.write_text("corrected by the user")
    again = ["parse", str(tmp_path / "in.jsonl"), "-o", str(path.parent), f"--model={tiny_model}"]
    assert "holds another tree" in str(CliRunner().invoke(app, again).exception)
    assert path.read_text() == "corrected by the user"
    assert CliRunner().invoke(app, [*again, "--replace"]).exit_code == 0
    assert read_tree(path.read_bytes()) == (edus, tree)


@pytest.mark.parametrize("options", [["--lang", "fr", "--scope", "document"], ["--lang", "de"]])
def test_a_language_and_scope_without_a_model_are_refused(tmp_path, options):
    result = corefweave("resolve", "absent", "-o", tmp_path, *options)
    assert result.returncode == 1
    assert "--lang ru --scope document" in result.stderr


def test_score_prints_conll_files_with_their_protocol(tmp_path):
    for name, second in (("key", "(1)"), ("response", "(2)")):
        (tmp_path / name).write_text(
            f"#begin document (d);\nit\t(1)\nthis\t{second}\n#end document\n"
        )
    lines = corefweave(
        "score", tmp_path / "key", tmp_path / "response", "--kind", "event"
    ).stdout.splitlines()
    assert lines[0].startswith("event")
    assert lines[2].split() == ["B³", "50.00", "100.00", "66.67"]
    assert "mentions: gold; singletons: keep" in lines[-1]


def test_an_error_is_one_line_and_spares_the_input(tmp_path):
    source = tmp_path / "documents.jsonl"
    source.write_bytes(LINE.encode())
    for path, cause in (
        (source, "would be overwritten"),
        (tmp_path / "absent", "There is no file"),
    ):
        result = corefweave("resolve", path, "-o", tmp_path)
        assert (result.returncode, result.stderr.count("\n")) == (1, 1)
        assert cause in result.stderr
    assert source.read_bytes() == LINE.encode()


def test_starting_up_imports_nothing_heavy():
    code = "import sys, corefweave.cli, corefweave.workflow.snakefile; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "corefweave.config" in modules
    assert not {"torch", "spacy", "sklearn", "transformers"} & set(modules)
