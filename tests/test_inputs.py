import json

import pandas as pd
import pytest

from corefweave import CorefweaveError, read_documents
from corefweave.formats.inputs import InputReader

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
        ("a.csv", CSV.encode("utf-16"), {}),
        ("a.json", json.dumps(ROWS).encode("utf-16"), {}),
        ("a.txt", TABLE.to_csv(index=False, sep="\t").encode("utf-16"), {}),
        ("a.txt", TABLE.to_csv(index=False, sep="\t").replace("text", "B"), {"text_column": "b"}),
    ],
    ids=range(15),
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
        ("bad.txt", "Дождь и снег".encode("utf-16-le"), "--encoding"),
        ("bad.rtf", b"\x89PNG", "not an RTF file"),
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


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_names_the_encoding(tmp_path, encoding):
    lines = "\ufeff" + "\r\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS)
    files = {"a.jsonl": lines.encode(encoding), "b.txt": "\ufeffCafé.".encode(encoding)}
    assert read(tmp_path, files, encoding="cp1252")[0] == [*ROWS, {"id": "b.txt", "text": "Café."}]
    assert [d.text for d in read_documents(tmp_path / "a.jsonl")] == [row["text"] for row in ROWS]


def test_a_tabbed_text_without_the_text_column_says_so(tmp_path, caplog):
    assert len(read(tmp_path, {"a.txt": "id\tbody\n1\tRain.\n2\tSnow."})[0]) == 1
    assert "--text-column" in caplog.text


@pytest.mark.parametrize("header", ["id\ttext", "text\tid", "id\ttext\tplace"])
def test_stray_quotes_do_not_merge_rows(tmp_path, header):
    texts = ['"It rained, she said.', "It snowed.", 'The snow measured 5"', "It thawed."]
    rows = [{"id": str(n), "text": text, "place": "Orlin"} for n, text in enumerate(texts)]
    lines = [header, *("\t".join(row[name] for name in header.split()) for row in rows)]
    assert [d["text"] for d in read(tmp_path, {"a.tsv": "\n".join(lines)})[0]] == texts


@pytest.mark.parametrize(
    "content",
    [
        'id\ttext\tsource\na\t"We win.\tAP\nb\tShe left.\nc\tNo more."\tBBC',
        'id\ttext\n1\t"We win.\n2b\tShe left.\n3\tNo more."',
    ],
)
def test_nor_do_they_merge_uneven_rows(tmp_path, content):
    texts = [document["text"] for document in read(tmp_path, {"a.tsv": content})[0]]
    assert texts == ['"We win.', "She left.", 'No more."']


def test_a_tsv_of_one_column_is_not_split_at_commas(tmp_path):
    assert read(tmp_path, {"a.tsv": "text\nRain, snow."})[0][0]["text"] == "Rain, snow."


def test_a_stray_nul_is_a_space(tmp_path, caplog):
    assert read(tmp_path, {"a.csv": CSV.replace("Rain, ", "Rain,\0") + "\0" * 99}) == (ROWS, [])
    assert "NUL" in caplog.text


def test_half_an_emoji_is_one_replacement_character(tmp_path):
    line = json.dumps({"id": "a", "text": "\ude00 😀 \\ud83d \ud83d"})
    expected = "\ufffd 😀 \\ud83d \ufffd"
    assert read(tmp_path, {"a.jsonl": line}) == ([{"id": "a", "text": expected}], [])
    assert read_documents(tmp_path / "a.jsonl")[0].text == expected
