"""Answering questions of a saved result, for `corefweave show`."""

import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from corefweave.documents import Document
from corefweave.errors import CorefweaveError
from corefweave.results.saved import SavedResult
from corefweave.text.collection import Collection
from corefweave.text.names import fold

HEADINGS = {"people": "person", "bodies": "organization", "places": "place"}
MOST_SENTENCES_SHOWN = 10  # of a chain; JSON has them all
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

Answer = dict[str, Any]


def overview(saved: SavedResult, top: int) -> Answer:
    """People, bodies and places are ranked by their mentions; the rest as in the tables."""
    chains, notes = _chains(_mentions(saved)), saved.notes
    chains = chains[~chains.chain.isin(notes.minor if notes else [])]
    entities = chains[chains.kind == "entity"].sort_values(
        "mentions", ascending=False, kind="stable"
    )
    groups = {heading: entities[entities.type == kind] for heading, kind in HEADINGS.items()}
    if entities.type.isna().all():  # a model that gives no types
        groups = {"entities": entities}
    groups["events"] = chains[(chains.kind == "event") & (chains.mentions > 1)]
    shown = "id", "title", "documents", "first_date", "last_date"
    return {
        "documents": len(saved.texts),
        "stories": [
            {k: story[k] for k in shown} for story in (notes.stories if notes else [])[:top]
        ],
        **{heading: _records(group[:top]) for heading, group in groups.items()},
    }


def search(saved: SavedResult, query: str, top: int) -> Answer:
    """By whole words, in any case and without accents. A chain that is the query comes first."""
    mentions, wanted = _mentions(saved), _words(query)

    def fit(text: str) -> int:
        words = _words(text)
        return 2 if words == wanted else int(bool(wanted) and set(wanted) <= set(words))

    fits = {text: fit(text) for text in {*mentions.label.unique(), *mentions.text.unique()}}
    by_label, by_wording = (mentions[column].map(fits).astype(int) for column in ("label", "text"))
    by_label = by_label.mask(mentions.chain == query, 2)
    is_match = by_label + by_wording > 0
    # A label that holds the query is no better than a wording that is the query.
    best = by_label.clip(lower=by_wording - 1)[is_match].groupby(mentions.chain).max()
    chains = _chains(mentions[mentions.chain.isin(best.index)])
    chains["merit"] = chains.chain.map(best).astype(int) + (chains.kind == "entity") / 2
    ranked = chains.sort_values(["merit", "documents"], ascending=False, kind="stable")
    found = _records(ranked[:top].drop(columns="merit"))
    for chain in found:
        chain["sentences"] = list(_sentences(saved, mentions[mentions.chain == chain["chain"]]))
    return {"query": query, "matches": len(chains), "chains": found}


def in_words(answer: Answer) -> str:
    """No character of a user's text can act on the terminal."""
    lines = []
    if "query" in answer:
        lines.append(f"Chains that match: {answer['matches']}. Shown: {len(answer['chains'])}.")
        for chain in answer["chains"]:
            lines += ["", _line(chain)]
            sentences = chain["sentences"]
            lines += [
                f"  {s['document']}: {s['sentence']}" for s in sentences[:MOST_SENTENCES_SHOWN]
            ]
            if more := len(sentences[MOST_SENTENCES_SHOWN:]):
                lines.append(f"  and {more} more, which --json lists")
    else:
        lines.append(f"Documents: {answer['documents']}")
        for heading, rows in answer.items():
            if heading != "documents" and rows:
                describe = _story_line if heading == "stories" else _line
                lines += ["", heading.title(), *(f"  {describe(row)}" for row in rows)]
    return "\n".join(_UNPRINTABLE.sub(" ", line) for line in lines)


def _line(chain: Answer) -> str:
    counts = f"mentions: {chain['mentions']}, documents: {chain['documents']}"
    return f"{chain['label']}  ({chain['type'] or chain['kind']}; {counts}; {chain['chain']})"


def _story_line(story: Answer) -> str:
    days = " to ".join(dict.fromkeys(filter(None, [story["first_date"], story["last_date"]])))
    return f"{story['title']}  (documents: {len(story['documents'])}{days and '; '}{days})"


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", fold(text))


def _mentions(saved: SavedResult) -> pd.DataFrame:
    if not saved.exists():
        raise CorefweaveError(f"{saved.folder} holds no result of `corefweave resolve`.")
    table = saved.mentions()
    types, sentences = (table.iloc[:, -2], table.iloc[:, -1]) if saved.notes else (None, None)
    return table.iloc[:, :7].assign(type=types, sentence=sentences)


def _chains(mentions: pd.DataFrame) -> pd.DataFrame:
    firsts = {name: (name, "first") for name in ("label", "kind", "type")}
    counts = {"mentions": ("document", "size"), "documents": ("document", "nunique")}
    return mentions.groupby("chain", sort=False).agg(**firsts, **counts).reset_index()


def _records(table: pd.DataFrame) -> list[Answer]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _sentences(saved: SavedResult, mentions: pd.DataFrame) -> Iterator[Answer]:
    """Each once, with the chain's mentions in it."""
    for name, rows in mentions.groupby("document", sort=False):
        if not saved.notes:  # its table has no sentences
            collection = Collection([Document(id=name, text=saved.texts[name])])
            starts = pd.Series([sentence.offsets[0] for sentence in collection.sentences])
            numbers = starts.searchsorted(rows.start, "right") - 1
            rows = rows.assign(sentence=[collection.sentence_text(max(n, 0)) for n in numbers])
        for sentence, inside in rows.groupby("sentence", sort=False):
            found = _records(inside[["start", "end", "text"]])
            yield {"document": name, "sentence": sentence, "mentions": found}
