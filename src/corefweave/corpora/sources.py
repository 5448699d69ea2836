"""Where each corpus comes from, and what the right copy of it holds."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from corefweave.corpora import ecbmeta, ecbplus, gum, gvc, russian_treebanks, wec
from corefweave.documents import SPLITS, Document
from corefweave.formats import rucoco


class File(NamedTuple):
    name: str
    url: str
    sha256: str | None
    folder: str | None = None  # in `data_dir`, if that is not the corpus's name


class Source(NamedTuple):
    name: str
    read: Callable[..., list[Document]]
    files: Sequence[File]  # in the order that the reader takes them
    counts: dict[str, dict[str, int]]  # by split
    complete: bool = True  # if not, the counts are of a partial copy, and upstream's may be higher

    def path(self, file: File) -> str:
        return f"{file.folder or self.name}/{file.name}"


_RAW = "https://raw.githubusercontent.com"
_ECBPLUS = f"{_RAW}/cltl/ecbPlus/3aa071e12fd08fc0705b16bb1841e7a9c5c22420/ECB%2B_LREC2014"
_GVC = f"{_RAW}/cltl/GunViolenceCorpus/1d80c3a21bb896520dae9e047d70d598279c0df6"
_GVC_SPLIT = (
    f"{_RAW}/UKPLab/cdcr-beyond-corpus-tailored/1f60cafbcf5eeb723c46ed68a1b3ee4fc0fcdc26"
    "/resources/data/gun_violence"
)
_WEC = "https://huggingface.co/datasets/Intel/WEC-Eng/resolve/main"
_META = f"{_RAW}/ahmeshaf/llms_coref/5090fdc02ebbd220bfd1f79fe0b640d0fba8453d/project/corpus"
_GUM = "https://github.com/amir-zeldes/gum/archive/72ce5ac14978a324c2fd18d49484e65292cbe316.zip"
_RUCOCO = f"{_RAW}/dialogue-evaluation/RuCoCo-2023/6dacefcda4418e6cdb7c7ec69caf556bded4ef07"
_RUSSIAN_RST = f"{_RAW}/tchewik/bilingualrsp/d11e9a37847239f9f2a4cf6b2c8dec148fe0bd4d/data"


def _files(base: str, checksums: dict[str, str | None], folder: str | None = None) -> list[File]:
    return [
        File(name, f"{base}/{name.replace('+', '%2B')}", sha256, folder)
        for name, sha256 in checksums.items()
    ]


def _counts(names: Sequence[str], **splits: Sequence[int]) -> dict[str, dict[str, int]]:
    return {split: dict(zip(names, counts, strict=True)) for split, counts in splits.items()}


_ECBPLUS_FILES = _files(
    _ECBPLUS,
    {
        "ECB+.zip": "fe6ac2d76d8f7015f773ccc969927d7f3c33b331ed643b71efe31f28373eca90",
        "ECBplus_coreference_sentences.csv": "afee49e0f5fe5084eec690e934aaade842d5eeff7a5704a36f59e7a49505f434",
    },
    "ecbplus",
)
_WEC_FILES = _files(
    _WEC,
    {
        "Dev_Event_gold_mentions_validated.json": "08ab71161aa693445cdce555a891440d84ffebfcf8fdf3ebd635f606466bbf80",
        "Test_Event_gold_mentions_validated.json": "5213803a51b47151ec3caa5d41c995169cf0635eb8ae86fd7bfa784f39b5521a",
        "Train_Event_gold_mentions.json": None,
    },
    "wec",
)
_WEC_COUNTS = _counts(["event mentions", "event chains"], dev=[1250, 233], test=[1893, 322])


def _meta(name: str, upstream: str) -> Source:
    tasks = _files(f"{_META}/{upstream}", {"tasks.json": None}, f"ecbmeta/{name}")
    counts = _counts(["documents"], dev=[197], test=[210])
    return Source(name, ecbmeta.read, _ECBPLUS_FILES + tasks, counts)


SOURCES = {
    source.name: source
    for source in (
        Source(
            "ecbplus",
            ecbplus.read,
            _ECBPLUS_FILES,
            _counts(
                ["documents", "event mentions", "event chains", "entity mentions", "entity chains"],
                train=[575, 3808, 1527, 4758, 1286],
                dev=[197, 1245, 409, 1476, 330],
                test=[210, 1780, 805, 2055, 608],
            ),
        ),
        Source(
            "gum",
            gum.read,
            [File("gum.zip", _GUM, None)],
            _counts(["documents", "EDUs"], train=[177, 23013], dev=[30, 3634], test=[30, 3518]),
        ),
        Source(
            "gvc",
            gvc.read,
            _files(
                _GVC,
                {"gold.conll": "a90cbc3f3810d5bd8aebcc4d3f3a0aa9785089325b717790d8290715515b0c3d"},
            )
            + _files(
                _GVC_SPLIT,
                {
                    "gvc_doc_to_event.csv": "e94923d7d7e29e1dbcbdd618a5065941ecb2916a1320ff16bcf769d7e7161df6",
                    "train.csv": "2fda6c25d13535c3811320e30f6dcd5d8452d74464d154a4e09c6ac7ce8662b8",
                    "dev.csv": "e0b8e6001b06ce162eeb4e368d9eb751fe6751255135731d127f39634c14f5f8",
                    "test.csv": "d413352a044c84a3ef963dd9e359aa9958e22c178d45fb3ebec3ea6b45bded96",
                },
            ),
            _counts(
                ["documents", "event mentions", "event chains"],
                dev=[78, 977, 228],
                test=[74, 1008, 194],
            ),
        ),
        Source("wec", wec.read, _WEC_FILES[:2], _WEC_COUNTS),
        Source("wec-train", wec.read, _WEC_FILES, _WEC_COUNTS),
        _meta("meta1", "ecb_meta_single"),
        _meta("metam", "ecb_meta_multi"),
        Source(
            "rucoco",
            rucoco.read,
            _files(_RUCOCO, {"train.zip": None}),
            _counts(
                ["documents", "entity mentions", "entity chains"],
                train=[2603, 126_223, 32_756],
                dev=[170, 8805, 2149],
                test=[150, 8151, 2057],
            ),
            complete=False,
        ),
        Source(
            "rrt",
            russian_treebanks.read_rrt,
            _files(
                _RUSSIAN_RST,
                {
                    "rurstb_rs3.zip": "022be277b127f56ccc6462841b0f08a35e03cd3eade5394cb5bb8afdb122e142"
                },
            ),
            _counts(["documents", "EDUs"], train=[1898, 22626], dev=[206, 2486], test=[314, 3135]),
        ),
        Source(
            "rrg",
            russian_treebanks.read_rrg,
            _files(
                _RUSSIAN_RST,
                dict.fromkeys(["RRG.zip", *(f"gum_file_lists/files.{split}" for split in SPLITS)]),
            ),
            _counts(["documents", "EDUs"], train=[151, 18297], dev=[22, 2392], test=[22, 2343]),
        ),
    )
}
