import json

import pandas as pd
import pytest

from corefweave import CorefweaveError, Document
from corefweave.formats.inputs import InputReader
from corefweave.text.dates import document_dates

ROWS = [
    {"id": "007", "text": 'The café "Sol" burnt; two left.\nIt was late.', "date": "2024-05-01"},
    {"id": "b", "text": "Rain, then 😀.", "date": "2024-05-02"},
]
TABLE = pd.DataFrame(ROWS)
CSV = TABLE.to_csv(index=False)


def read(folder, files, **options):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    reader = InputReader(**options)
    return [d.model_dump(exclude_unset=True) for d in reader.read([folder])], reader.skipped


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.csv", CSV, {}),
        ("a.CSV", "\ufeff" + CSV.replace("\n", "\r\n"), {}),
        ("a.csv", TABLE.to_csv(index=False, sep=";"), {}),
        ("a.tsv", TABLE.to_csv(index=False, sep="\t"), {}),
        ("a.csv", CSV.replace("id,text,date", "ID, Text ,Date"), {}),
        ("a.csv", f"Export of May\n\n{CSV},,\n\n", {}),
        ("a.csv", CSV.encode("utf-16"), {"encoding": "utf-16"}),
        ("a.csv", CSV.replace("id,text", "n,body"), {"id_column": "n", "text_column": "body"}),
        ("a.parquet", TABLE.to_parquet(), {}),
        ("a.jsonl", "\ufeff" + "\r\n\r\n".join(map(json.dumps, ROWS)), {}),
        ("a.json", json.dumps(ROWS, indent=2), {}),
    ],
    ids=range(11),
)
def test_a_table_reads_alike_however_it_was_saved(tmp_path, name, content, options):
    assert read(tmp_path, {name: content}, **options) == (ROWS, [])


def test_text_files_are_named_by_their_paths(tmp_path):
    files = {"май/新闻.txt": "\ufeffOne.\r\nTwo.", "b.md": "# Three", ".hidden.txt": "Four."}
    assert read(tmp_path, files)[0] == [
        {"id": "b.md", "text": "# Three"},
        {"id": "май/新闻.txt", "text": "One.\nTwo."},
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("bad.txt", " \n", "it is empty"),
        ("bad.txt", "café".encode("cp1252"), "--encoding"),
        ("bad.txt", "cafe".encode("utf-16-le"), "--encoding"),
        ("bad.csv", "id,body\n1,Hello", "--text-column"),
        ("bad.csv", 'id,text\n1,"Hello', "unpaired quote"),
        ("bad.csv", "id,text\n1,Hello, world", "line 2: it has more than"),
        ("bad.jsonl", '{"id": "x", "text": ', "line 1: it is not valid JSON"),
        ("bad.parquet", "PAR1", "not a whole Parquet file"),
    ],
)
def test_what_is_broken_is_named_and_skipped(tmp_path, caplog, name, content, cause):
    documents, skipped = read(tmp_path, {"a.csv": CSV, name: content})
    assert documents == ROWS
    assert [name in place for place in skipped] == [True]
    assert cause in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ROWS[0], "have the same id, '007'"),
        ({"text": "Hi", "mentions": [{"start": 0, "end": 9, "kind": "event"}]}, "not within"),
        ({"text": "x" * 2_000_001}, "the limit is 2,000,000"),
    ],
)
def test_what_would_falsify_the_result_is_refused(tmp_path, content, message):
    with pytest.raises(CorefweaveError, match=message):
        read(tmp_path, {"a.csv": CSV, "b.jsonl": json.dumps(content)})


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["2024-02-01T10:00:00Z", "1 Feb 2024", "01.02.2024"], ["2024-02-01"] * 3),
        (["01/02/2024", "13/02/2024"], ["2024-02-01", "2024-02-13"]),
        (["01/02/2024", "02/13/2024"], ["2024-01-02", "2024-02-13"]),
        (["01/02/2024", "May 2024", "soon"], []),
    ],
)
def test_dates_are_never_guessed(given, expected):
    documents = [Document(id=str(n), text="", date=value) for n, value in enumerate(given)]
    assert list(map(str, document_dates(documents).values())) == expected
