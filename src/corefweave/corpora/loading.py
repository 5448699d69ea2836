"""Getting a corpus: bundled, from a local copy or by download, and checked."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from corefweave.corpora.corpus import Corpus, File
from corefweave.corpora.registry import CORPORA
from corefweave.documents import KINDS, SPLITS, Document, check_unique_ids
from corefweave.errors import CorefweaveError
from corefweave.formats.inputs import InputReader
from corefweave.formats.jsonl import read_documents
from corefweave.storage.files import cache_folder, file_digest
from corefweave.storage.progress import log

RETRIES = 3
DEMO_FOLDER = Path(__file__).parents[1] / "demo"


def local_files(name: str, role: str, data_dir: Path | None) -> list[Path] | None:
    """The files of a corpus or treebank (for the stage `role`) that needs no download."""
    if name == "demo":
        return [DEMO_FOLDER / f"{role}.jsonl"]
    if data_dir is None:
        return None
    corpus = CORPORA[name]
    return [data_dir.expanduser() / corpus.path(file) for file in corpus.files]


def copy_protocol(name: str, data_dir: Path | None) -> dict[str, Any]:
    """Whether scores on this copy of a corpus can be set beside published ones."""
    if name not in CORPORA:
        return {"copy": "own", "comparable": False}
    corpus, local = CORPORA[name], local_files(name, "corpus", data_dir)
    # A download's SHA-256 was checked as it came.
    checked = [(corpus.path(file), file) for file in corpus.files if local or file.blob]
    folder = data_dir.expanduser() if data_dir else cache_folder() / "downloads"
    if all(_is_upstreams(folder / path, file) for path, file in checked):
        return {"copy": "upstream", "comparable": True}
    copy = f"{'local' if local else 'downloaded'}, not known to be upstream's"
    return {"copy": copy, "comparable": corpus.checked_to_the_mention}


def _is_upstreams(path: Path, file: File) -> bool:
    if not (file.blob and path.is_file()):
        return path.is_file() and file_digest(path) == file.sha256
    content = path.read_bytes()
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest() == file.blob


def check_present(name: str, paths: Sequence[Path]) -> None:
    for path in paths:
        if not path.exists():
            advice = "unset data_dir and COREFWEAVE_DATA to have it downloaded"
            raise CorefweaveError(
                f"The corpus {name} is missing: there is no {path}. Put it there, or "
                f"{advice if name in CORPORA else 'set its path in the config'}."
            )


def load(name: str, role: str, data_dir: Path | None, path: Path | None = None) -> list[Document]:
    """`path` is that of a user's own corpus."""
    if path:
        return read_labelled(path)
    paths = local_files(name, role, data_dir) or download(CORPORA[name])
    check_present(name, paths)
    return read_documents(paths[0]) if name == "demo" else read_checked(CORPORA[name], paths)


def download(corpus: Corpus) -> list[Path]:
    import pooch  # slow to import
    import requests

    fetcher = pooch.create(
        cache_folder() / "downloads",
        base_url="",
        registry={corpus.path(file): file.sha256 for file in corpus.files},
        urls={corpus.path(file): file.url for file in corpus.files},
        retry_if_failed=RETRIES,
    )
    pooch.get_logger().setLevel("ERROR")
    paths = []
    for file in corpus.files:
        log.info("Fetching %s", file.url)
        advice = f"or save a copy as DIR/{corpus.path(file)} and set data_dir=DIR."
        try:
            paths.append(Path(fetcher.fetch(corpus.path(file))))
        except requests.RequestException as error:
            raise CorefweaveError(
                f"Cannot download {file.url} ({type(error).__name__}). "
                f"Check your connection, {advice}"
            ) from error
        except ValueError as error:
            raise CorefweaveError(
                f"{file.url} does not have the expected checksum, and was discarded. "
                f"Try again, {advice}"
            ) from error
    return paths


def read_checked(corpus: Corpus, paths: Sequence[Path]) -> list[Document]:
    """A local copy may have been packed anew, so it is judged by its counts, not its bytes."""
    advice = f"Replace the copy in {paths[-1].parent}, or delete it if it was downloaded."
    try:
        documents = corpus.read(*paths)
    except (BadZipFile, ParseError, LookupError, TypeError, ValueError) as error:
        raise CorefweaveError(f"Cannot read {corpus.name} ({error!r}). {advice}") from error
    for split, expected in corpus.counts.items():
        found = count([document for document in documents if document.split == split])
        for what, number in expected.items():
            if found[what] < number or (found[what] > number and corpus.complete):
                raise CorefweaveError(
                    f"{corpus.name} {split} should have {number:,} {what}, "
                    f"not {found[what]:,}. {advice}"
                )
    return documents


def count(documents: Sequence[Document]) -> dict[str, int]:
    counts = {
        "documents": len(documents),
        "EDUs": sum(len(getattr(d, "edus", ())) for d in documents),
    }
    for kind in KINDS:
        chains = [m.chain for d in documents for m in d.mentions or () if m.kind == kind]
        counts |= {f"{kind} mentions": len(chains), f"{kind} chains": len(set(chains))}
    return counts


def read_labelled(path: Path) -> list[Document]:
    """A user's own documents, checked for what training needs."""
    documents = _read_corefud(path) if path.is_dir() else read_documents(path)
    check_unique_ids(documents)
    for document in documents:
        if document.split not in SPLITS:
            raise CorefweaveError(
                f"{path}: document {document.id!r} needs a 'split' of train, dev or test, not "
                f"{document.split!r}. Keep all the documents on one story in one split."
            )
        if document.mentions is None or any(m.chain is None for m in document.mentions):
            raise CorefweaveError(
                f"{path}: document {document.id!r} needs 'mentions', each with a 'chain'. "
                "A singleton has a chain of its own."
            )
    for split in SPLITS:
        if not any(document.mentions for document in documents if document.split == split):
            raise CorefweaveError(f"{path} has no document with mentions whose 'split' is {split}.")
    return documents


def _read_corefud(folder: Path) -> list[Document]:
    """A file's split is the end of its name, as in de_potsdamcc-corefud-dev.conllu."""
    documents, reader = [], InputReader()
    for split in SPLITS:
        if not (paths := sorted(folder.glob(f"*{split}.conllu"))):
            raise CorefweaveError(f"{folder} has no CorefUD file named like *{split}.conllu.")
        documents += [d.model_copy(update={"split": split}) for d in reader.read(paths)]
    if reader.skipped:
        raise CorefweaveError(f"Training needs all of {folder}. Mend what was skipped.")
    return documents
