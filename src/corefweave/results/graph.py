"""Entities and events as a graph, for Gephi and its kin."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from corefweave.formats.xlsx import NOT_IN_XML
from corefweave.results.chains import Chain
from corefweave.text.collection import Collection

MOST_IN_A_SENTENCE = 12  # more make a list, whose members say nothing of each other


def write_graph(
    path: Path,
    collection: Collection,
    names: Sequence[str],
    chains: Sequence[Chain],
    shown: Sequence[Chain],
) -> None:
    """Of the `shown` chains and their participants. An edge joins an event to a participant or its
    place, or two entities that share sentences, of which its weight is the count."""
    import networkx as nx  # slow to import

    graph, by_id = nx.Graph(), {chain.id: chain for chain in chains}
    graph.add_nodes_from(chain.id for chain in shown)
    for chain in shown:
        for relation, others in (("place", [chain.place]), ("participant", chain.participants)):
            edges = ((chain.id, other) for other in others if other)
            graph.add_edges_from(edges, relation=relation, weight=1)
    entities = {n for n in graph if by_id[n].kind == "entity" and not by_id[n].is_minor}
    together: Counter[tuple[str, str]] = Counter()
    for mentions in collection.sentence_mentions:
        present = sorted(entities.intersection(names[number] for number in mentions))
        together.update(combinations(present, 2) if len(present) <= MOST_IN_A_SENTENCE else ())
    for pair, count in together.items():
        graph.add_edge(*pair, relation="same sentence", weight=count)
    for name, attributes in graph.nodes.items():
        chain = by_id[name]
        known = {"type": chain.type, "when": chain.when, "confidence": chain.confidence}
        attributes.update(
            {key: value for key, value in known.items() if value is not None},
            label=NOT_IN_XML.sub("\ufffd", chain.label),
            kind=chain.kind,
            mentions=len(chain.mentions),
            documents=len(chain.documents),
        )
    nx.write_graphml(graph, path, named_key_ids=True)
