"""Scores for the chains of names across a collection."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import comb
from statistics import fmean

from corefweave.documents import Document
from corefweave.scoring.metrics import ratio, score_chains
from corefweave.text.lang import Language

LEADING = 100
WHOLE_SHARE = 0.9
NAMED_TYPES = "person", "organization", "place"


def score_toponyms(gold: Sequence[Document], predicted: Sequence[Document]) -> dict[str, float]:
    """Of those that a detected mention ends with, since adjectives are labelled too."""
    by_id = {document.id: document for document in predicted}
    key, response, wordings = {}, {}, {}
    for document in gold:
        found = sorted(by_id[document.id].mentions or (), key=lambda mention: mention.start)
        ending = {m.end: m.chain for m in found if m.kind == "entity"}  # the shortest
        for mention in (m for m in document.mentions or () if m.end in ending):
            place = document.id, mention.start, mention.end
            key[place], response[place] = mention.chain, ending[mention.end]
            wordings[place] = document.text[mention.start : mention.end].lower()

    def namesakes(*columns: dict) -> int:
        """Pairs with one wording and two referents, that are alike in the other columns."""
        alike = [(wordings[place], *(column[place] for column in columns)) for place in key]
        return _pairs(alike) - _pairs(zip(alike, key.values(), strict=True))

    merged = 100 * ratio(namesakes(response), namesakes())
    return score_chains(key, response)["b3"] | {"namesakes_merged": merged}


def score_leading_names(predicted: Sequence[Document], language: Language) -> dict[str, float]:
    """Without labels. A leading chain is one of those that most documents have, and its name is its
    commonest wording. A `repeat` has the name of a larger chain. A name is `whole` if its largest
    chain has nine in ten of its mentions; a lone surname is ambiguous, and so is not counted."""
    chains_of: dict[str, Counter[str | None]] = defaultdict(Counter)
    names_of: dict[str | None, Counter[str]] = defaultdict(Counter)
    documents = defaultdict(set)
    for document in predicted:
        for mention in document.mentions or ():
            kind = getattr(mention, "type", None)
            words = document.text[mention.start : mention.end].split()
            words = words[words[0].lower() in language.articles :]
            is_name = words and words[0][0].isupper() and not language.is_pronoun(words[0].lower())
            if is_name and kind in NAMED_TYPES:
                is_surname = kind == "person" and len(words) == 1
                name = " ".join(words)
                chains_of[name][mention.chain] += 1
                names_of[mention.chain][name] += not is_surname
                documents[mention.chain].add(document.id)
    leading = sorted(documents, key=lambda chain: (-len(documents[chain]), chain))[:LEADING]
    names = [names_of[chain].most_common(1)[0][0] for chain in leading]
    shares = [max(chains_of[name].values()) / chains_of[name].total() for name in set(names)]
    return {
        "repeats": len(names) - len(set(names)),
        "whole": 100 * fmean([share >= WHOLE_SHARE for share in shares] or [0]),
        "mean_share": 100 * fmean(shares or [0]),
    }


def _pairs(values: Iterable) -> int:
    return sum(comb(count, 2) for count in Counter(values).values())
