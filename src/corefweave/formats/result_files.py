"""The files in a result's folder: their names, and how they are told from a user's own."""

from collections.abc import Iterable, Iterator
from pathlib import Path

DOCUMENTS_FILE = "documents.jsonl"
MENTIONS_FILE = "mentions.parquet"
CORRECTIONS_FILE = "corrections.jsonl"
NAMES_FILE = "known_names.csv"
UNREAD_FILE = "unread.csv"
QUOTES_FILE = "quotes.csv"
CHANGES_FILE = "changes.csv"
NOTES_FILE, STORE_FOLDER = ".result.json", ".result"
PAGE_FILE = "index.html"
PAGE_FOLDER = "index_files"  # named as a browser would, so that Windows moves the two together
ENTITIES_FILE, EVENTS_FILE = "entities.conll", "events.conll"
RUCOCO_FOLDER = "rucoco"
TABLES = "chains", "stories", "chain_documents", "story_documents"  # each is a CSV file
EXTRAS = {
    "resolved_text": "resolved.jsonl",
    "xlsx": "chains.xlsx",
    "graphml": "chains.graphml",
    "conllu": "entities.conllu",
}
CONLL_HEADER = "#begin document (collection); part 000\n"
# What the first bytes of these files have always held, and a user's file is unlikely to.
_SIGNATURES = {
    PAGE_FILE: "<title>corefweave",
    **dict.fromkeys((ENTITIES_FILE, EVENTS_FILE), CONLL_HEADER),
    "chains.csv": '\ufeff"chain","kind","label","size"',
    "chain_documents.csv": '\ufeff"chain","label","document"',
    **dict.fromkeys(("stories.csv", "story_documents.csv"), '\ufeff"story","title","document'),
    UNREAD_FILE: '\ufeff"document","start","end","reason"',
    CHANGES_FILE: '\ufeff"chain","change","into"',
    QUOTES_FILE: '\ufeff"speaker","speaker_id","document"',
}


def files_of(scope: str, extras: Iterable[str], *, has_earlier: bool = False) -> list[str]:
    """All that a save writes, but for the corrections and names, which are the user's too."""
    return [
        *(NOTES_FILE, DOCUMENTS_FILE, MENTIONS_FILE, PAGE_FILE, UNREAD_FILE, QUOTES_FILE),
        ENTITIES_FILE,
        EVENTS_FILE if scope == "collection" else RUCOCO_FOLDER,
        *(f"{name}.csv" for name in TABLES),
        *(EXTRAS[extra] for extra in extras),
        *[CHANGES_FILE] * has_earlier,
    ]


EVERY_FILE = (
    *files_of("collection", EXTRAS),
    CHANGES_FILE,
    RUCOCO_FOLDER,
    CORRECTIONS_FILE,
    NAMES_FILE,
)


def has_signature(path: Path) -> bool:
    if path.name not in _SIGNATURES or not path.is_file():
        return False
    with path.open("rb") as file:
        return _SIGNATURES[path.name].encode() in file.read(1000)


def page_parts(folder: Path) -> Iterator[Path]:
    """Each is named by a digest."""
    return (folder / PAGE_FOLDER).glob(f"{'[0-9a-f]' * 24}.js")


def is_result(folder: Path) -> bool:
    """The notes are a hidden file, which a copy may lack, and the first release wrote none."""
    if (folder / NOTES_FILE).is_file():
        return True
    has_data = any((folder / name).is_file() for name in (DOCUMENTS_FILE, MENTIONS_FILE))
    return has_data and any(has_signature(folder / name) for name in _SIGNATURES)
