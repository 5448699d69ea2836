import hashlib
import io
import json
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer
from zipfile import ZipFile

import pytest

from corefweave import CorefweaveError
from corefweave.corpora import ecbmeta, gum, rucoco, wec
from corefweave.corpora.corpus import File
from corefweave.corpora.loading import RETRIES, copy_protocol, count, download, load, read_checked
from corefweave.corpora.registry import CORPORA
from corefweave.formats.conll import read_mentions, split_documents
from corefweave.text.rst import Node

XML = """<Document>
<token t_id="1" sentence="0">http</token>
<token t_id="2" sentence="1">Crews </token><token t_id="3" sentence="1">put</token>
<token t_id="4" sentence="1"/><token t_id="5" sentence="1">it</token>
<token t_id="6" sentence="1">out</token><token t_id="7" sentence="2">Later</token>
<Markables>
<HUMAN_PART m_id="1"><token_anchor t_id="2"/></HUMAN_PART>
<ACTION_OCCURRENCE m_id="2"><token_anchor t_id="3"/><token_anchor t_id="6"/></ACTION_OCCURRENCE>
<TIME_DATE m_id="3"><token_anchor t_id="7"/></TIME_DATE>
<ACTION_OCCURRENCE m_id="9" TAG_DESCRIPTOR="secret"/>
</Markables>
<Relations><CROSS_DOC_COREF r_id="5" note="ACT1"><source m_id="2"/></CROSS_DOC_COREF></Relations>
</Document>"""


def zipped(files):
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


FILES = {
    "ECB+.zip": zipped({"ECB+/2/2_1ecbplus.xml": XML, "__MACOSX/ECB+/2/._2_1ecbplus.xml": "\0"}),
    "sentences.csv": b"Topic,File,Sentence Number\r\n2,1ecbplus,1 \r\n",
}


@pytest.fixture
def server(monkeypatch):
    """Serves FILES on loopback, after failing as often as its `failures` says."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.requests += 1
            self.send_response(503 if self.server.requests <= self.server.failures else 200)
            self.send_header("Content-Length", len(FILES[self.path[1:]]))
            self.end_headers()
            self.wfile.write(FILES[self.path[1:]][: self.server.cut])

        def log_message(self, *arguments):
            pass

    monkeypatch.setattr("time.sleep", lambda seconds: None)
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests = running.failures = 0
        running.cut = None
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


def served(server, checksum=lambda content: hashlib.sha256(content).hexdigest()):
    url = f"http://127.0.0.1:{server.server_port}"
    files = [File(name, f"{url}/{name}", checksum(content)) for name, content in FILES.items()]
    return CORPORA["ecbplus"]._replace(files=files, counts={"dev": {"event mentions": 1}})


def test_a_download_is_retried_read_and_kept(server):
    server.failures = 2
    source = served(server)
    (document,) = read_checked(source, download(source))
    assert document.text == "Crews put it out\nLater"
    assert document.annotated == ((0, 16),)
    assert [(document.text[m.start : m.end], m.kind, m.chain) for m in document.mentions] == [
        ("Crews", "entity", "entity/2_1ecbplus/m1"),
        ("put it out", "event", "event/ACT1"),
    ]
    download(source)
    assert server.requests == 2 + len(FILES)


def test_a_bad_checksum_leaves_no_file(server, tmp_path):
    with pytest.raises(CorefweaveError, match=r"expected checksum.*data_dir"):
        download(served(server, lambda content: "0" * 64))
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_failing_server_is_given_up_on(server):
    server.failures = 99
    with pytest.raises(CorefweaveError, match=r"Cannot download.*data_dir"):
        download(served(server))
    assert server.requests == 1 + RETRIES


def test_a_truncated_download_is_not_kept(server):
    source = served(server, lambda content: None)
    server.cut = 20
    with pytest.raises(CorefweaveError, match="Cannot download"):
        download(source)
    server.cut = None
    assert len(read_checked(source, download(source))) == 1


def test_an_archive_is_never_unpacked(tmp_path):
    (tmp_path / "inner").mkdir()
    archive = tmp_path / "inner/train.zip"
    archive.write_bytes(zipped({"../a.json": '{"text": "Да."}'}))
    assert [document.id for document in rucoco.read(archive)] == ["a"]
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [archive]


def test_without_a_checksum_the_counts_decide(server):
    source = served(server, lambda content: None)._replace(counts={"dev": {"documents": 2}})
    with pytest.raises(CorefweaveError, match="should have 2 documents, not 1"):
        read_checked(source, download(source))


def test_a_missing_or_broken_copy_is_named(tmp_path):
    with pytest.raises(CorefweaveError, match=r"there is no .*gum\.zip"):
        load("gum", "treebank", tmp_path)
    (tmp_path / "gum").mkdir()
    (tmp_path / "gum/gum.zip").write_text("<html>")
    with pytest.raises(CorefweaveError, match="Cannot read gum"):
        load("gum", "treebank", tmp_path)


@pytest.mark.parametrize("spans", [[{"start": 7, "end": 16}], []])
def test_a_metaphor_takes_its_chain_from_ecbplus(tmp_path, spans):
    record = {"mention_id": "2_1ecbplus.xml_2", "text": " Crews smothered it", "spans": spans}
    files = {**FILES, "tasks.json": json.dumps([record]).encode()}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    (document,) = ecbmeta.read(*(tmp_path / name for name in files))
    found = [(document.text[m.start : m.end], m.chain) for m in document.mentions]
    assert found == [("smothered", "event/ACT1")] * len(spans)
    assert document.text[document.annotated[0][1] :] == "\nLater"


def test_wec_reads_a_train_file_and_leaves_out_what_leaks(tmp_path):
    record = {"mention_context": ["The", "big", "flood"], "tokens_number": [1, 2], "coref_chain": 7}
    path = tmp_path / "mentions.json"
    path.write_text(json.dumps([record | {"coref_link": "secret", "doc_id": "secret"}]))
    documents = wec.read(path, path, path)
    assert [document.split for document in documents] == ["dev", "test", "train"]
    assert documents[2].text[documents[2].mentions[0].start :] == "big flood"
    assert "secret" not in repr(documents)


def test_a_rebuilt_copy_is_not_comparable(corpora):
    comparable = {name: copy_protocol(name, corpora)["comparable"] for name in ("ecbplus", "gvc")}
    assert comparable == {"ecbplus": True, "gvc": False}
    assert copy_protocol("gvc", None)["comparable"]


def test_gum_as_github_packs_it(tmp_path):
    dis = """( Root (span 1 2)
      ( Satellite (leaf 1) (rel2par attribution-positive) (text _!Ann said_!) )
      ( Nucleus (leaf 2) (rel2par span) (text _!go ( now )_!) )
    )"""
    tokens = "".join(f"{n}\t{token}\n" for n, token in enumerate("Ann said go ( now )".split(), 1))
    files = {
        "gum-72ce/splits.md": "## test\n * GUM_news_a\n * GUM_reddit_b\n## test2\n * GENTLE_c",
        "gum-72ce/rst/lisp_binary/GUM_news_a.dis": dis,
        "gum-72ce/dep/GUM_news_a.conllu": f"# sent_id = 1\n1-2\tAnnsaid\n{tokens}",
    }
    (tmp_path / "gum.zip").write_bytes(zipped(files))
    (document,) = gum.read(tmp_path / "gum.zip")
    assert (document.split, document.edus) == ("test", [0, 9])
    assert document.tree == [Node(0, 1, 2, "SN", "attribution")]


@pytest.mark.parametrize(
    ("name", "what", "number"),
    [
        ("gum", "EDUs", 3634 + 3518),
        ("rrt", "EDUs", 2486 + 3135),
        ("rrg", "EDUs", 2392 + 2343),
        ("rucoco", "entity mentions", 8805 + 8151),
        ("gvc", "event mentions", 977 + 1008),
        ("gvc", "event chains", 228 + 194),
        ("wec", "event chains", 233 + 322),
        ("metam", "event mentions", 1241 + 1777),
        ("metam", "event chains", 409 + 804),
    ],
)
def test_real_corpora_have_their_published_counts(corpora, name, what, number):
    documents = [d for d in load(name, "corpus", corpora) if d.split != "train"]
    assert count(documents)[what] == number


@pytest.mark.parametrize("source", ["ecbplus", "wikinews", "allsides"])
def test_model_made_labels_fit_their_texts_and_keep_their_splits(corpora, source):
    originals = {d.id: d for d in load(source, "corpus", corpora)}
    documents = load(f"{source}-whole", "corpus", corpora)
    assert all(d.split == originals[d.id].split for d in documents)
    assert len({(d.subtopic, d.split) for d in documents}) == len({d.subtopic for d in documents})
    edges = [f" {d.text} "[n] for d in documents for m in d.mentions for n in (m.start, m.end + 1)]
    assert sum(map(str.isalpha, edges)) < len(edges) / 1000


def test_ecbplus_test_chains_are_those_of_the_published_keys(corpora):
    test = [d for d in load("ecbplus", "corpus", corpora) if d.split == "test"]
    for kind in ("event", "entity"):
        (lines,) = split_documents(
            corpora / f"ecbplus/CD_test_{kind}_mention_based.key_conll"
        ).values()
        published = Counter(read_mentions(lines, "key").values())
        ours = Counter(m.chain for d in test for m in d.mentions if m.kind == kind)
        assert sorted(ours.values()) == sorted(published.values())
