"""Making the links obey a user's table of names: each row is one chain, and no two share one."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from corefweave.components.links import join_links, link_table
from corefweave.components.state import State
from corefweave.results.correcting import retyped, with_mentions, with_types
from corefweave.results.known_names import UNSPOKEN, KnownName, spoken_words, wording_key
from corefweave.storage.progress import log
from corefweave.text.collection import MentionKey, Sentence
from corefweave.text.names import Words, fold

MOST_REPORTED = 10

Listed = dict[MentionKey, KnownName]


def follow_names(state: State, names: Sequence[KnownName]) -> tuple[State, Listed]:
    """Also gives the row of each mention that has one of the table's wordings."""
    if not names:
        return state, {}
    listed, places = listed_mentions(state, names), {row.name: n for n, row in enumerate(names)}
    state = with_mentions(state, set(listed))
    keys = enumerate(state.collection.mention_keys())
    owners = {number: places[listed[key].name] for number, key in keys if key in listed}
    return _relinked(state, owners), listed


def listed_mentions(state: State, names: Sequence[KnownName]) -> Listed:
    """The state may lack some of them."""
    rows = _by_reading(state, names) | dict(_by_wording(state, names)) if names else {}
    return {key: names[row] for key, row in rows.items()}


def listed_chains(state: State, listed: Listed) -> tuple[State, dict[int, KnownName]]:
    """Each row by a mention of its chain, which also gets its type. If a correction has parted a
    row's mentions, that is the chain with the most of them."""
    chains, votes = state.chains().data, Counter[tuple[int, str]]()
    firsts: dict[int, tuple[int, KnownName]] = {}
    for number, key in enumerate(state.collection.mention_keys() if listed else ()):
        if (row := listed.get(key)) and firsts.setdefault(chains[number], (number, row))[1] is row:
            votes[chains[number], row.name] += 1
    chosen = {name: chain for (chain, name), _ in reversed(votes.most_common())}
    rows = dict(firsts[chain] for chain in chosen.values())
    return with_types(state, {number: row.type for number, row in rows.items() if row.type}), rows


def _by_reading(state: State, names: Sequence[KnownName]) -> dict[MentionKey, int]:
    """The mentions that the model reads as a row's name: with a title, a legal form or a case."""
    language, owners = state.collection.language, defaultdict(set)
    for row, known in enumerate(names):
        for wording in known.wordings:
            name = language.read_name((), spoken_words(wording), False).words
            owners[name].add(row)
    only = {name: min(rows) for name, rows in owners.items() if name and len(rows) == 1}
    read = zip(
        state.collection.mention_keys(), state.mention_attributes.get("name", ()), strict=False
    )
    return {key: only[tuple(name)] for key, name in read if tuple(name) in only}


def _by_wording(state: State, names: Sequence[KnownName]) -> Iterator[tuple[MentionKey, int]]:
    """Each place where a text has a row's wording, whether or not the model found a name there."""
    collection, raw = state.collection, state.document_attributes.get("raw")
    wordings = {
        wording_key(wording): (row, spoken_words(wording)[-len(wording_key(wording)) :])
        for row, known in enumerate(names)
        for wording in known.wordings
    }
    sizes: dict[str, set[int]] = defaultdict(set)
    for key in wordings:
        sizes[key[0]].add(len(key))
    for number, sentence in enumerate(collection.sentences):
        is_raw = bool(raw and raw[sentence.document])  # or else it has only the user's mentions
        for start, end, row in _occurrences(sentence, wordings, sizes):
            spans = _mentions_at(state, number, start, end)
            for span in [(start, end)] * is_raw if spans is None else spans:
                yield (collection.documents[sentence.document].id, *span, "entity"), row


def _occurrences(
    sentence: Sentence,
    wordings: Mapping[Words, tuple[int, Sequence[str]]],
    sizes: Mapping[str, set[int]],
) -> Iterator[tuple[int, int, int]]:
    """The longest wins. Capitals count: "apple" is not "Apple", nor "us" "US"."""
    places = [place for place, word in enumerate(sentence.words) if word not in UNSPOKEN]
    folded, done = [fold(sentence.words[place]) for place in places], 0
    for first, word in enumerate(folded):
        for size in sorted(sizes.get(word, ()), reverse=True):
            key, inside = tuple(folded[first : first + size]), places[first : first + size]
            if first < done or len(key) < size or key not in wordings:
                continue
            row, wanted = wordings[key]
            if _has_capitals([sentence.words[place] for place in inside], wanted):
                done = first + size
                yield sentence.offsets[inside[0]], sentence.ends[inside[-1]], row


def _has_capitals(words: Sequence[str], wanted: Sequence[str]) -> bool:
    """A register may be typed all in capitals, so only a short word in them is an acronym."""
    if len(wanted) == 1 and wanted[0].isupper() and len(wanted[0]) <= 3:
        return words[0].isupper()
    return "".join(wanted) == "".join(wanted).lower() or not "".join(words).islower()


def _mentions_at(state: State, sentence: int, start: int, end: int) -> list[tuple[int, int]] | None:
    """The span of the mention that those words are. There is none if they are a part of a longer
    name, as "Washington" is of "the Washington Post", and None if the model has missed them."""
    collection, columns = state.collection, state.mention_attributes
    found = []
    for number in collection.sentence_mentions[sentence]:
        mention = collection.mentions[number]
        if mention.kind == "entity" and mention.span[0] <= start and end <= mention.span[1]:
            cores = (columns[key][number] for key in ("core_start", "core_end"))
            first, last = cores if "core_start" in columns else mention.span
            rest = collection.documents[mention.document].text[first:start]
            rest += " " + collection.documents[mention.document].text[end:last]
            capitals = (word for word in spoken_words(rest) if word[0].isupper() and word != "The")
            is_longer = not all(map(collection.language.is_title, capitals))
            if is_longer and first <= start and end <= last:
                return []
            if first < end and start < last:
                found.append(mention.span)
    return [min(found, key=lambda span: span[1] - span[0])] if found else None


def _relinked(state: State, owners: Mapping[int, int]) -> State:
    """The model's links then follow, best first, but for those that would join two rows."""
    members = defaultdict(list)
    for mention, row in owners.items():
        members[row].append(mention)
    added = [(*pair, 1.0) for mentions in members.values() for pair in pairwise(mentions)]
    chains = state.chains()
    is_touched = np.isin(chains, chains[list(owners)])
    groups = DisjointSet(np.flatnonzero(is_touched).tolist())
    for one, other, _ in added:
        groups.merge(one, other)
    row_of, refused = {groups[mention]: row for mention, row in owners.items()}, []
    inside = state.links[is_touched[state.links["first"]]]
    ranked = inside.sort_values("score", ascending=False, kind="stable")
    for link, one, other in ranked[["first", "second"]].itertuples(True, None):
        rows = {row_of[root] for root in (groups[one], groups[other]) if root in row_of}
        if len(rows) > 1:
            refused.append(link)
        elif groups.merge(one, other) and rows:
            row_of[groups[one]] = rows.pop()
    links = join_links([state.links.drop(refused), link_table(added, "listed")])
    joined = (groups.subset(mentions[0]) for mentions in members.values())
    return retyped(replace(state, links=links), joined)


def report_absent(known: Sequence[KnownName], found: Container[str]) -> None:
    if names := [row.name for row in known if row.name not in found]:
        shown = "; ".join(map(repr, names[:MOST_REPORTED])) + "; …" * (len(names) > MOST_REPORTED)
        log.warning("Names in the table that no document has: %d (%s).", len(names), shown)
