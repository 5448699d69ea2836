"""CorefUD's CoNLL-U: in, out, scored and trained on."""

import json
import subprocess
import sys
from collections import defaultdict
from zipfile import ZipFile

import pytest
import udapi
from typer.testing import CliRunner

from corefweave import Document, Mention, load, read_documents, score
from corefweave.cli import app
from corefweave.corpora.loading import DEMO_FOLDER
from corefweave.formats.corefud_writer import heads_in_trees, write_corefud
from corefweave.formats.inputs import InputReader
from corefweave.text.lang import ENGLISH, language

SAMPLE = """\
# newdoc id = puerto
# global.Entity = eid-etype-head-other
# sent_id = 1
# text = Ana vio un barco del puerto, muy viejo.
1 Ana Ana PROPN _ _ 2 nsubj _ Entity=(e1-person-1)
2 vio ver VERB _ _ 0 root _ _
3 un uno DET _ _ 4 det _ Entity=(e2[1/2]-object-2
4 barco barco NOUN _ _ 2 obj _ Entity=e2[1/2])
5-6 del _ _ _ _ _ _ _ _
5 de de ADP _ _ 7 case _ _
6 el el DET _ _ 7 det _ Entity=(e3-place-2
7 puerto puerto NOUN _ _ 2 obl _ Entity=e3)|SpaceAfter=No
8 , , PUNCT _ _ 10 punct _ _
9 muy muy ADV _ _ 10 advmod _ Entity=(e2[2/2]-object-2
10 viejo viejo ADJ _ _ 4 amod _ Entity=e2[2/2])|SpaceAfter=No
11 . . PUNCT _ _ 2 punct _ _

# sent_id = 2
# text = Mira ambos.
0.1 _ _ PRON _ _ _ _ 1:nsubj Entity=(e1-person-1)
1 Mira mirar VERB _ _ 0 root _ _
2 ambos ambos PRON _ _ 1 obj _ Entity=(e4-object-1)|SplitAnte=e2<e4,e3<e4|SpaceAfter=No
3 . . PUNCT _ _ 1 punct _ _

"""
SAMPLE = "\n".join(s if s.startswith("#") else s.replace(" ", "\t") for s in SAMPLE.split("\n"))


def read(path):
    reader = InputReader()
    documents = reader.read([path])
    assert not reader.skipped
    return documents


def chains(documents):
    found = defaultdict(set)
    for document in documents:
        for mention in (m for m in document.mentions if m.kind == "entity"):
            found[mention.chain].add((document.id, document.text[mention.start : mention.end]))
    return sorted(map(sorted, found.values()))


def in_udapi(path):
    entities = udapi.Document(str(path)).coref_entities
    return sorted(sorted((m.head.root.sent_id, m.span) for m in e.mentions) for e in entities)


def validate(path):
    options = "--lang en --level 2 --coref".split()
    code = "import sys, udtools.cli; sys.exit(udtools.cli.main())"
    run = subprocess.run([sys.executable, "-c", code, *options, path], capture_output=True)
    assert run.returncode == 0 and b"PASSED" in run.stderr + run.stdout, run.stderr.decode()


@pytest.fixture
def sample(tmp_path):
    (path := tmp_path / "sample.conllu").write_text(SAMPLE, encoding="utf-8", newline="\r\n")
    return path


def test_what_a_span_cannot_hold_is_named(sample, caplog):
    (document,) = read(sample)
    assert document.text == "Ana vio un barco de el puerto, muy viejo. Mira ambos."
    assert [chain[0][1] for chain in chains([document])] == [
        "Ana",
        "ambos",
        "el puerto",
        "un barco",
    ]
    assert [len(parts) for parts in document.includes.values()] == [2]
    assert "1 mentions of empty nodes" in caplog.text and "1 discontinuous" in caplog.text


def test_trees_and_empty_nodes_are_written_back(sample, tmp_path):
    write_corefud(out := tmp_path / "out.conllu", read(sample), ENGLISH)
    rows = ([row.split("\t")[:9] for row in text.split("\n")] for text in (SAMPLE, out.read_text()))
    assert next(rows) == next(rows)
    whole = udapi.Document(str(out)).coref_entities[-1]
    assert [part.mentions[0].head.form for part in whole.split_ante] == ["barco", "puerto"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("Entity=e3)|", "", "e3 does not end"), ("\t", " ", "ten columns")],
)
def test_a_broken_file_is_named(sample, old, new, message, caplog):
    sample.write_text(SAMPLE.replace(old, new), encoding="utf-8")
    assert CliRunner().invoke(app, ["score", str(sample), str(sample)]).exit_code
    assert message in caplog.text


def test_a_result_from_raw_text_loads_in_udapi(model, tmp_path):
    texts = {"a\nb": "Ann Lee | met her deputy's aide.\n\nShe left.", "c": "Ann Lee won.", "d": ""}
    result = model.resolve(texts)
    result.save(tmp_path, conllu=True)
    entities = udapi.Document(str(tmp_path / "entities.conllu")).coref_entities
    (later,) = (entity for entity in entities if entity.mentions[0].other)
    assert len(entities) - 1 == sum(chain.kind == "entity" for chain in result.chains)
    assert [m.head.form for m in entities[0].mentions] == ["Lee", "her", "She"]
    assert [(m.head.form, m.other["sameas"]) for m in later.mentions] == [("Lee", entities[0].eid)]
    assert entities[0].etype == later.etype == "person"


def test_a_result_passes_the_validator_and_keeps_its_chains(model, stories, tmp_path):
    texts = {story.id: story.text for story in stories[:12]}
    texts["odd"] = "Ann Lee's cafe\u0301\u200b sold\tits _ #1 oven.She\xa0left.\n\n# It | broke."
    result = model.resolve(texts)
    result.save(tmp_path, conllu=True)
    validate(tmp_path / "entities.conllu")
    spread = [
        sorted(sorted(name for name, _ in chain) for chain in chains(documents))
        for documents in (result.documents, read(tmp_path / "entities.conllu"))
    ]
    assert spread[0] == spread[1]


def test_files_with_and_without_trees_are_written_as_one_valid_file(tmp_path):
    (folder := tmp_path / "in").mkdir()
    rows = [line.split("\t") for line in SAMPLE.split("\n")[2:] if not line.startswith("0.1")]
    files = {
        "parsed": rows,
        "enhanced": [[*r[:8], f"{r[6]}:{r[7]}", r[9]] if r[0].isdigit() else r for r in rows],
        "bare": [[*r[:2], *"_______", r[9]] if r[1:] else [""] for r in rows],
    }
    for name, lines in files.items():
        (folder / f"{name}.conllu").write_text("\n".join(map("\t".join, lines)), encoding="utf-8")
    (folder / "plain.txt").write_text("Ana left.")
    write_corefud(out := tmp_path / "out.conllu", read(folder), ENGLISH)
    validate(out)


def test_mentions_that_touch_or_cross_are_written_validly(tmp_path, caplog):
    spans = [(0, 7, "a"), (4, 7, "b"), (4, 11, "a"), (8, 15, "c"), (12, 19, "d"), (12, 15, "e")]
    mentions = [Mention(start=s, end=e, kind="entity", chain=c, type="thing") for s, e, c in spans]
    includes = {"a": ("b", "c", "absent"), "d": ("e", "absent")}
    document = Document(id="d", text="one two six ten red", mentions=mentions, includes=includes)
    write_corefud(out := tmp_path / "out.conllu", [document], ENGLISH)
    validate(out)
    assert len(read(out)[0].mentions) == 5
    assert "leaves out 'two six'" in caplog.text


def test_plain_text_keeps_its_spacing(tmp_path):
    text = "Lee's aide (a clerk) left, at last."
    write_corefud(out := tmp_path / "out.conllu", [Document(id="d", text=text)], ENGLISH)
    assert read(out)[0].text.strip() == text


def test_a_placeholder_tree_chooses_no_head(tmp_path):
    write_corefud(out := tmp_path / "out.conllu", [Document(id="d", text="The old dam.")], ENGLISH)
    assert list(heads_in_trees(read(out)[0], [(0, 11)])) == [None]


def test_resolve_gives_conllu_for_conllu_and_it_can_be_scored(sample, tmp_path):
    command = ["resolve", str(sample), "-o", str(tmp_path / "out"), "--scope", "document"]
    assert CliRunner().invoke(app, command).exit_code == 0
    command = ["score", str(sample), str(tmp_path / "out/entities.conllu"), "--json"]
    report = json.loads(CliRunner().invoke(app, [*command, "--match", "head"]).stdout)
    assert report["protocol"]["mentions"] == "gold" and report["protocol"]["match"] == "heads"
    assert "conllu" not in (tmp_path / "out/chains.csv").read_text()


def test_heads_match_where_spans_do_not(sample):
    (gold,) = read(sample)
    heads = [m.model_copy(update={"start": m.head, "head": None}) for m in gold.mentions]
    wrong = Mention(start=4, end=10, kind="entity", chain="x")  # "vio un"
    predicted = Document(id=gold.id, text=gold.text, mentions=(*heads, wrong))
    found = [score([gold], [predicted], match=m)["entity"]["mentions"] for m in ("exact", "head")]
    assert [(scores["recall"], scores["precision"]) for scores in found] == [(50, 40), (100, 80)]


def test_gums_files_survive_a_round_trip(corpora, tmp_path):
    with ZipFile(next((corpora / "gum").glob("*.zip"))) as archive:
        for name in sorted(n for n in archive.namelist() if n.endswith(".conllu"))[::24]:
            (path := tmp_path / "in.conllu").write_bytes(archive.read(name))
            write_corefud(out := tmp_path / "out.conllu", read(path), ENGLISH)
            assert chains(read(out)) == chains(read(path))
            assert in_udapi(out) == in_udapi(path), name
            validate(out)


def test_a_further_language_trains_from_its_files(build_project, tiny_overrides, tmp_path):
    texts = read_documents(DEMO_FOLDER / "document_corpus.jsonl")
    for split in ("train", "dev", "test"):
        chosen = [text for text in texts if text.split == split]
        write_corefud(tmp_path / f"bg_demo-corefud-{split}.conllu", chosen, language("bg"))
    corpus = {"name": "own", "path": str(tmp_path)}
    changes = {"scopes": ["document"], "language": "bg", "ablation": {"seeds": 0}}
    project = build_project(tiny_overrides | changes | {"document_corpus": corpus})
    seen = [text for text in texts if text.split == "train"]
    model = load(project / "results/demo/document_model", lang="bg")
    found = model.resolve({text.id: text.text for text in seen}).documents
    assert score(seen, found, match="head")["entity"]["muc"]["f1"] > 0
    metrics = json.loads((project / "results/demo/metrics.json").read_text())
    assert metrics["stages"]["document_model"]["training_documents"] == len(seen)
