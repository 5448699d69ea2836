"""Telling which new texts are edits of old ones."""

from collections.abc import Iterator, Sequence

from corefweave.documents import Document
from corefweave.text.collection import Collection
from corefweave.text.duplicates import find_duplicates
from corefweave.text.lang import Language
from corefweave.text.screening import without_boilerplate

PROBES, PROBE_WORDS = 12, 4


def find_edits(old: Sequence[str], new: Sequence[str], language: Language) -> dict[int, int]:
    """For a new text, the old one that is a near-duplicate of it. A shared footer makes none."""
    if not (candidates := _sharing_words(old, new) if old and new else []):
        return {}
    texts = [*new, *(old[number] for number in candidates)]
    documents = (Document(id=str(place), text=text) for place, text in enumerate(texts))
    collection = without_boilerplate(Collection(documents, language), least_articles=2)
    places = [int(document.id) for document in collection.documents]
    originals = find_duplicates(collection, sorted(range(len(texts)), key=places.__getitem__))
    return {
        places[original]: candidates[places[copy] - len(new)]
        for copy, original in originals.items()
        if places[original] < len(new) <= places[copy]
    }


def _sharing_words(old: Sequence[str], new: Sequence[str]) -> list[int]:
    """A few probes of each old text, so that a large collection need not be cut into sentences."""
    probes = [set(_runs(words, len(words) // PROBES + 1)) for words in map(str.split, old)]
    wanted = set().union(*probes)
    found = {run for text in new for run in _runs(text.split(), 1) if run in wanted}
    return [number for number, runs in enumerate(probes) if not runs or runs & found]


def _runs(words: Sequence[str], step: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start::step] for start in range(PROBE_WORDS)), strict=False)
