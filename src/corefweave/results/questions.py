"""Answering questions of a saved result, for `corefweave show`."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import Any

import pandas as pd

from corefweave.documents import Document
from corefweave.results.mention_pieces import LAST_COLUMNS, mention_pieces
from corefweave.results.saved import SavedResult
from corefweave.results.searching import fit, merits, search_words
from corefweave.results.tables import MENTIONS, title_of
from corefweave.text.collection import Collection

TYPES = {"people": "person", "bodies": "organization", "places": "place", "things": "thing"}
HEADINGS = {"bodies": "Organizations"}
CHAIN_COLUMNS = "chain", "label", "kind", "document", "type"
MOST_SENTENCES_SHOWN = 10  # of a chain; JSON has them all
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

Answer = dict[str, Any]


def overview(saved: SavedResult, top: int) -> Answer:
    """As in the tables, by their documents, but with the named entities first."""
    minor, named = map(set, (saved.notes.minor, saved.notes.named) if saved.notes else ((), ()))
    leading, groups = pd.DataFrame(), dict[str, pd.DataFrame]()
    for mentions in mention_pieces(saved, CHAIN_COLUMNS):
        chains = _chains(mentions)
        chains = pd.concat([leading, chains[~_are_in(chains.chain, minor)]])
        groups = {heading: group[:top] for heading, group in _by_heading(chains, named).items()}
        leading = pd.concat(groups.values())
        # An entity without a name may yet give way to a named one from further down.
        is_settled = _are_in(leading.chain, named) | (leading.kind == "event")
        if is_settled.sum() == top * len(groups):
            break
    return {
        "documents": saved.document_count(),
        "stories": _stories(saved)[:top],
        **{heading: _records(group) for heading, group in groups.items()},
    }


def _by_heading(chains: pd.DataFrame, named: Container[str]) -> dict[str, pd.DataFrame]:
    entities = chains[chains.kind == "entity"]
    is_named = _are_in(entities.chain, named)
    entities = pd.concat([entities[is_named], entities[~is_named]])
    groups = {heading: entities[entities.type == kind] for heading, kind in TYPES.items()}
    if chains.type.isna().all():  # a model that gives no types
        groups = {"entities": entities}
    return groups | {"events": chains[(chains.kind == "event") & (chains.mentions > 1)]}


def _are_in(ids: pd.Series, chosen: Container[str]) -> pd.Series:
    """`isin` would copy all that are chosen, for every piece."""
    return ids.map(chosen.__contains__).astype(bool)


def search(saved: SavedResult, query: str, top: int) -> Answer:
    """Among chains, the titles of stories and headlines."""
    heir, wanted = saved.successors.get(query), search_words(query)
    pieces = mention_pieces(saved, ["chain", "label", "kind", "document", "text"])
    worths = pd.concat([merits(mentions, heir or query) for mentions in pieces])
    ranked = worths.sort_values(ascending=False, kind="stable").index[:top].tolist()
    headlines = ({"document": d.id, "title": title_of(d)} for d in saved.each_document())
    return {
        "query": query,
        **({"merged_into": heir} if heir else {}),
        "matches": len(worths),
        "chains": _with_sentences(saved, ranked),
        "stories": [story for story in _stories(saved) if fit(story["title"], wanted)][:top],
        "headlines": list(islice((row for row in headlines if fit(row["title"], wanted)), top)),
    }


def _with_sentences(saved: SavedResult, ids: Sequence[str]) -> list[Answer]:
    found: dict[str, Answer] = {}
    for piece in mention_pieces(saved, [*MENTIONS, *LAST_COLUMNS]):
        mentions = piece[piece.chain.isin(ids)]
        for chain in _records(_chains(mentions)):
            sentences = _sentences(saved, mentions[mentions.chain == chain["chain"]])
            found[chain["chain"]] = chain | {"sentences": list(sentences)}
        if len(found) == len(ids):
            break
    return [found[name] for name in ids]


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


def _chains(mentions: pd.DataFrame) -> pd.DataFrame:
    firsts = {name: (name, "first") for name in ("label", "kind", "type")}
    counts = {"mentions": ("document", "size"), "documents": ("document", "nunique")}
    return mentions.groupby("chain", sort=False).agg(**firsts, **counts).reset_index()


def _records(table: pd.DataFrame) -> list[Answer]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _sentences(saved: SavedResult, mentions: pd.DataFrame) -> Iterator[Answer]:
    """Each once, with the chain's mentions in it."""
    if not saved.notes:  # its table has no sentences
        mentions = mentions.assign(sentence=list(_sentences_in_texts(saved.texts, mentions)))
    places: dict[tuple[str, str], list[Answer]] = {}
    for row in _records(mentions[["document", "sentence", "start", "end", "text"]]):
        places.setdefault((row.pop("document"), row.pop("sentence")), []).append(row)
    for (name, sentence), found in places.items():
        yield {"document": name, "sentence": sentence, "mentions": found}


def _sentences_in_texts(texts: Mapping[str, str], mentions: pd.DataFrame) -> Iterator[str]:
    for name, rows in groupby(mentions.itertuples(), lambda row: row.document):
        collection = Collection([Document(id=name, text=texts[name])])
        starts = [sentence.offsets[0] for sentence in collection.sentences]
        for row in rows:
            yield collection.sentence_text(max(bisect_right(starts, row.start) - 1, 0))
