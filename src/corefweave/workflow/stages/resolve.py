"""Gather the shards, join their chains, and write what `corefweave resolve` writes."""

import numpy as np

from corefweave.components.links import Linked, join_links, renumbered
from corefweave.formats.jsonl import read_documents
from corefweave.results.resolution import Resolution
from corefweave.storage.files import read_json
from corefweave.storage.progress import log
from corefweave.storage.tables import read_table
from corefweave.text.collection import Collection
from corefweave.workflow.context import REPORT, StageContext
from corefweave.workflow.graph import results_folder
from corefweave.workflow.stages.inputs import chosen_system, labels_of


def build(context: StageContext) -> None:
    shards, source = context.inputs("input_vectors"), context.input("input_documents")
    found = {d.id: d for folder in shards for d in read_documents(folder / "documents.jsonl")}
    ids = read_table(source / "groups.parquet").document.tolist()
    collection = Collection(found[name] for name in ids)
    first_mention: dict[str, int] = {}
    for number, mention in enumerate(collection.mentions):
        first_mention.setdefault(collection.documents[mention.document].id, number)

    tables, block_of = [], np.zeros(len(collection.mentions), int)
    for shard, folder in enumerate(context.inputs("input_links")):
        mentions = read_table(folder / "sites.parquet")
        starts = np.array([first_mention[name] for name in mentions.document], int)
        numbers = starts + mentions.groupby("document").cumcount().to_numpy()
        block_of[numbers] = mentions.block * len(shards) + shard
        tables.append(renumbered(read_table(folder / "links.parquet"), numbers))
    links = chosen_system(context, *shards).with_links_across(
        collection, labels_of(context, collection, "subtopic"), join_links(tables), block_of
    )
    previous = results_folder(context.config) / "resolve"
    Resolution(Linked(collection, links, []), ids, "collection", previous).save(context.output)
    for place in read_json(source / REPORT)["skipped"]:
        log.warning("Skipped as broken or empty: %s.", place)
    log.info("Resolved %d documents. Open %s.", len(ids), previous / "index.html")
