"""ECB+ (Cybulska and Vossen 2014), with the usual split and only its validated sentences."""

import csv
from collections import defaultdict
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile

from corefweave.corpora.corpus import GITHUB, Corpus, by_split, files_at
from corefweave.corpora.tokenised import lay_out
from corefweave.documents import Document, Kind, Mention
from corefweave.formats.records import read_lines

DEV_TOPICS = (2, 5, 12, 18, 21, 23, 34, 35)
FIRST_TEST_TOPIC = 36
EVENT_TYPES = {"OCCURRENCE": "occurrence", "REPORTING": "reporting"}

Identified = tuple[Document, dict[str, Mention]]  # and its mentions by their `m_id`


def read(archive: Path, validated_sentences: Path) -> list[Document]:
    return [document for document, _ in read_with_ids(archive, validated_sentences)]


def read_with_ids(archive: Path, validated_sentences: Path) -> list[Identified]:
    validated = defaultdict(set)
    for topic, file, sentence in csv.reader(filter(None, read_lines(validated_sentences)[1:])):
        validated[f"{topic.strip()}_{file.strip()}"].add(sentence.strip())
    with ZipFile(archive) as files:
        paths = [PurePosixPath(name) for name in sorted(files.namelist())]
        return [
            _document(
                path.stem, ElementTree.fromstring(files.read(str(path))), validated[path.stem]
            )
            for path in paths
            if path.suffix == ".xml" and not path.name.startswith(".")
        ]


def _document(name: str, root: ElementTree.Element, validated: set[str]) -> Identified:
    topic = int(name.split("_")[0])
    subtopic = "ecbplus" if name.endswith("ecbplus") else "ecb"
    tokens = [(t.attrib["sentence"], t.attrib["t_id"], t.text or "") for t in root.iter("token")]
    sentence_of = {token: sentence for sentence, token, _ in tokens}
    if subtopic == "ecbplus" and "0" not in validated:
        # Only these files open with a URL, so it would give the gold subtopic away.
        tokens = [token for token in tokens if token[0] != "0"]
    layout = lay_out(tokens)

    chains = {
        source.attrib["m_id"]: relation.get("note")
        if relation.tag == "CROSS_DOC_COREF"
        else f"{name}/r{relation.attrib['r_id']}"
        for relation in root.iterfind("Relations/*")
        for source in relation.iter("source")
    }
    mentions = {}
    for markable in root.iterfind("Markables/*"):
        anchors = [anchor.attrib["t_id"] for anchor in markable.iter("token_anchor")]
        if anchors and sentence_of[anchors[0]] in validated:
            key = markable.attrib["m_id"]
            kind: Kind = "event" if markable.tag.startswith(("ACTION", "NEG_ACTION")) else "entity"
            start, end = layout.span(anchors)
            chain = chains.get(key, f"{name}/m{key}")
            # A few chains mix events with entities; the two kinds are counted apart.
            keys = {"start": start, "end": end, "kind": kind, "chain": f"{kind}/{chain}"}
            if kind == "event":
                keys["type"] = EVENT_TYPES.get(markable.tag.rpartition("_")[2], "other")
            mentions[key] = Mention.model_validate(keys)

    split = "test" if topic >= FIRST_TEST_TOPIC else "dev" if topic in DEV_TOPICS else "train"
    ordered = sorted(mentions.values(), key=lambda mention: (mention.start, mention.end))
    annotated = [span for key, span in layout.sentences.items() if key in validated]
    stories = {"topic": str(topic), "subtopic": f"{topic}{subtopic}"}
    document = layout.document(name, split, mentions=ordered, annotated=annotated, **stories)
    return document, mentions


_ECBPLUS = f"{GITHUB}/cltl/ecbPlus/3aa071e12fd08fc0705b16bb1841e7a9c5c22420/ECB%2B_LREC2014"
CORPUS = Corpus(
    "ecbplus",
    read,
    files_at(
        _ECBPLUS,
        {
            "ECB+.zip": "fe6ac2d76d8f7015f773ccc969927d7f3c33b331ed643b71efe31f28373eca90",
            "ECBplus_coreference_sentences.csv": "afee49e0f5fe5084eec690e934aaade842d5eeff7a5704a36f59e7a49505f434",
        },
        "ecbplus",
    ),
    by_split(
        ["documents", "event mentions", "event chains", "entity mentions", "entity chains"],
        train=[575, 3808, 1527, 4758, 1286],
        dev=[197, 1245, 409, 1476, 330],
        test=[210, 1780, 805, 2055, 608],
    ),
    checked_to_the_mention=True,
)
