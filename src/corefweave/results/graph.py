"""Entities and events as a directed graph, for Gephi and its kin."""

from collections.abc import Iterator
from itertools import combinations, groupby
from pathlib import Path

import numpy as np

from corefweave.formats.xlsx import NOT_IN_XML
from corefweave.results.store.rows import rows_at, values_of
from corefweave.results.store.store import Store

MOST_IN_A_SENTENCE = 12  # more make a list, whose members say nothing of each other
SENTENCE = "document", "sentence_start", "sentence_end"

Edge = tuple[str, str, str, tuple[int, ...]]  # from a chain, to another, a relation and a SENTENCE


def write_graph(path: Path, store: Store, is_shown: np.ndarray) -> None:
    """Of the shown chains, and those that take part in their events. An edge has the first
    sentence that shows it, and its weight is how many do."""
    import networkx as nx  # slow to import

    graph = nx.MultiDiGraph()
    graph.add_nodes_from(values_of(store.chains["id"].filter(is_shown)))
    edges = dict.fromkeys([*_roles(store, is_shown), *_neighbours(store, is_shown)])
    for *ends, relation, (row, start, end) in edges:
        if not graph.has_edge(*ends, relation):
            text = " ".join(store.inputs[row].text[start:end].split())
            evidence = {"sentence": _as_xml(text), "document": _as_xml(store.inputs[row].id)}
            graph.add_edge(*ends, relation, relation=relation, weight=0, **evidence)
        graph.edges[*ends, relation]["weight"] += 1
    for row in np.flatnonzero(store.chains_among(graph)).tolist():
        (chain,) = store.chains.slice(row, 1).to_pylist()
        graph.nodes[chain["id"]].update(
            {key: chain[key] for key in ("type", "when", "confidence") if chain[key] is not None},
            label=_as_xml(chain["label"]),
            kind=chain["kind"],
            mentions=int(store.sizes[row]),
            documents=int(store.document_counts[row]),
        )
    for number, (*_, attributes) in enumerate(graph.edges(data=True)):
        attributes["id"] = f"e{number}"  # Gephi drops an edge whose id another has
    nx.write_graphml(graph, path, named_key_ids=True, edge_id_from_attribute="id")


def _roles(store: Store, is_shown: np.ndarray) -> Iterator[Edge]:
    """An agent points to its event, and the event to the rest."""
    roles = store.roles.filter(is_shown[store.chain_of[store.roles["event"].to_numpy()]])
    roles = roles.take(store.in_order_of_date(roles["event"].to_numpy()))
    events, parties = (roles[end].to_numpy() for end in ("event", "party"))
    ids = (store.chain_ids(store.chain_of[mentions]) for mentions in (events, parties))
    found = *ids, values_of(roles["role"]), rows_at(store.mentions, events, *SENTENCE)
    for event, party, role, sentence in zip(*found, strict=True):
        yield (party, event, role, sentence) if role == "agent" else (event, party, role, sentence)


def _neighbours(store: Store, is_shown: np.ndarray) -> Iterator[Edge]:
    is_wanted = is_shown & store.chains["is_named"].to_numpy()
    mentions = store.listing[is_wanted[store.chain_of[store.listing]]]
    ids = store.chain_ids(store.chain_of[mentions])
    found = zip(ids, rows_at(store.mentions, mentions, *SENTENCE), strict=True)
    for sentence, rows in groupby(found, lambda row: row[1]):
        present = sorted({chain for chain, _ in rows})
        for one, other in combinations(present, 2) if len(present) <= MOST_IN_A_SENTENCE else ():
            yield one, other, "same sentence", sentence


def _as_xml(text: str) -> str:
    return NOT_IN_XML.sub("\ufffd", text)
