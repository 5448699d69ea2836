"""Entities and events as a directed graph, for Gephi and its kin."""

from collections.abc import Container, Iterator, Sequence
from itertools import combinations
from pathlib import Path

from corefweave.components.entities import traits_of
from corefweave.components.events import SentenceEvents
from corefweave.components.state import State
from corefweave.formats.xlsx import NOT_IN_XML
from corefweave.results.chains import Chain

MOST_IN_A_SENTENCE = 12  # more make a list, whose members say nothing of each other

Edge = tuple[str, str, str, int]  # from a chain, to another, the relation and its sentence


def write_graph(
    path: Path,
    state: State,
    names: Sequence[str],
    chains: Sequence[Chain],
    shown: Sequence[Chain],
    named: Container[str],
) -> None:
    """Of the `shown` chains, and those that take part in their events. An edge has the first
    sentence that shows it, and its weight is how many do."""
    import networkx as nx  # slow to import

    graph, by_id, collection = nx.MultiDiGraph(), {c.id: c for c in chains}, state.collection
    graph.add_nodes_from(wanted := dict.fromkeys(chain.id for chain in shown))
    edges = [*_roles(state, names, wanted), *_neighbours(state, names, wanted, named)]
    for *ends, relation, sentence in dict.fromkeys(edges):
        if not graph.has_edge(*ends, relation):
            text = " ".join(collection.sentence_text(sentence).split())
            document = collection.documents[collection.sentences[sentence].document].id
            evidence = {"sentence": _as_xml(text), "document": _as_xml(document)}
            graph.add_edge(*ends, relation, relation=relation, weight=0, **evidence)
        graph.edges[*ends, relation]["weight"] += 1
    for name, attributes in graph.nodes.items():
        chain = by_id[name]
        known = {"type": chain.type, "when": chain.when, "confidence": chain.confidence}
        attributes.update(
            {key: value for key, value in known.items() if value is not None},
            label=_as_xml(chain.label),
            kind=chain.kind,
            mentions=len(chain.mentions),
            documents=len(chain.documents),
        )
    for number, (*_, attributes) in enumerate(graph.edges(data=True)):
        attributes["id"] = f"e{number}"  # Gephi drops an edge whose id another has
    nx.write_graphml(graph, path, named_key_ids=True, edge_id_from_attribute="id")


def _roles(state: State, names: Sequence[str], wanted: Container[str]) -> Iterator[Edge]:
    """An agent points to its event, and the event to the rest."""
    if "chain_type" not in state.mention_attributes:
        return
    collection, traits = state.collection, traits_of(state)
    for sentence, mentions in enumerate(collection.sentence_mentions):
        events = [
            n for n in mentions if collection.mentions[n].kind == "event" and names[n] in wanted
        ]
        grammar = SentenceEvents(collection, traits, sentence, None)
        for event, found in ((names[n], grammar.arguments(n)) for n in events):
            yield from ((names[n], event, "agent", sentence) for n in found.agents)
            roles = {"patient": found.patients, "place": found.places, "participant": found.others}
            for relation, others in roles.items():
                yield from ((event, names[n], relation, sentence) for n in others)


def _neighbours(
    state: State, names: Sequence[str], wanted: Container[str], named: Container[str]
) -> Iterator[Edge]:
    for sentence, mentions in enumerate(state.collection.sentence_mentions):
        present = sorted({names[n] for n in mentions if names[n] in wanted and names[n] in named})
        for one, other in combinations(present, 2) if len(present) <= MOST_IN_A_SENTENCE else ():
            yield one, other, "same sentence", sentence


def _as_xml(text: str) -> str:
    return NOT_IN_XML.sub("\ufffd", text)
