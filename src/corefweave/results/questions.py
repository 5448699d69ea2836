"""Answering questions of a saved result, for `corefweave show`."""

import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from corefweave.documents import Document
from corefweave.errors import CorefweaveError
from corefweave.results.saved import SavedResult
from corefweave.results.searching import fit, merits, search_words
from corefweave.results.tables import title_of
from corefweave.text.collection import Collection

TYPES = {"people": "person", "bodies": "organization", "places": "place", "things": "thing"}
HEADINGS = {"bodies": "Organizations"}
MOST_SENTENCES_SHOWN = 10  # of a chain; JSON has them all
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

Answer = dict[str, Any]


def overview(saved: SavedResult, top: int) -> Answer:
    """As in the tables, by their documents, but with the named entities first."""
    chains, notes = _chains(_mentions(saved)), saved.notes
    chains = chains[~chains.chain.isin(notes.minor if notes else [])]
    entities = chains[chains.kind == "entity"]
    is_named = entities.chain.isin(notes.named if notes else [])
    entities = pd.concat([entities[is_named], entities[~is_named]])
    groups = {heading: entities[entities.type == kind] for heading, kind in TYPES.items()}
    if entities.type.isna().all():  # a model that gives no types
        groups = {"entities": entities}
    groups["events"] = chains[(chains.kind == "event") & (chains.mentions > 1)]
    return {
        "documents": len(saved.texts),
        "stories": _stories(saved)[:top],
        **{heading: _records(group[:top]) for heading, group in groups.items()},
    }


def search(saved: SavedResult, query: str, top: int) -> Answer:
    """Among chains, the titles of stories and headlines."""
    mentions, wanted = _mentions(saved), search_words(query)
    heir = saved.successors.get(query)
    ranked = merits(mentions, heir or query).index
    chains = _chains(mentions[mentions.chain.isin(ranked[:top])]).set_index("chain")
    found = _records(chains.loc[ranked[:top]].reset_index())
    for chain in found:
        chain["sentences"] = list(_sentences(saved, mentions[mentions.chain == chain["chain"]]))
    headlines = ({"document": d.id, "title": title_of(d)} for d in saved.documents())
    return {
        "query": query,
        **({"merged_into": heir} if heir else {}),
        "matches": len(ranked),
        "chains": found,
        "stories": [story for story in _stories(saved) if fit(story["title"], wanted)][:top],
        "headlines": [row for row in headlines if fit(row["title"], wanted)][:top],
    }


def in_words(answer: Answer) -> str:
    """No character of a user's text can act on the terminal."""
    lines = []
    if "merged_into" in answer:
        lines.append(f"{answer['query']} was merged into {answer['merged_into']}.")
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
    describers = {"stories": _story_line, "headlines": _headline_line}
    for key, rows in answer.items():
        if isinstance(rows, list) and rows and key != "chains":
            described = map(describers.get(key, _line), rows)
            lines += ["", HEADINGS.get(key, key.title()), *(f"  {line}" for line in described)]
    return "\n".join(_UNPRINTABLE.sub(" ", line) for line in lines)


def _line(chain: Answer) -> str:
    counts = f"mentions: {chain['mentions']}, documents: {chain['documents']}"
    return f"{chain['label']}  ({chain['type'] or chain['kind']}; {counts}; {chain['chain']})"


def _story_line(story: Answer) -> str:
    days = " to ".join(dict.fromkeys(filter(None, [story["first_date"], story["last_date"]])))
    return f"{story['title']}  (documents: {len(story['documents'])}{days and '; '}{days})"


def _headline_line(row: Answer) -> str:
    return f"{row['title']}  ({row['document']})"


def _stories(saved: SavedResult) -> list[Answer]:
    shown = "id", "title", "documents", "first_date", "last_date"
    return [
        {key: story[key] for key in shown} for story in (saved.notes.stories if saved.notes else ())
    ]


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
