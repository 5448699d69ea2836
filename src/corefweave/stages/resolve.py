"""Gather the shards, join their chains, and write what `corefweave resolve` writes."""

import numpy as np

from corefweave.formats.jsonl import read_documents
from corefweave.links import Linked, join_links, renumbered
from corefweave.progress import log
from corefweave.results.resolution import Resolution
from corefweave.stages.graph import results_folder
from corefweave.stages.inputs import chosen_system, labels_of
from corefweave.stages.job import REPORT, Job
from corefweave.storage import read_json
from corefweave.tables import read_table
from corefweave.text.collection import Collection


def build(job: Job) -> None:
    shards, source = job.inputs("input_vectors"), job.input("input_documents")
    found = {d.id: d for folder in shards for d in read_documents(folder / "documents.jsonl")}
    ids = read_table(source / "groups.parquet").document.tolist()
    collection = Collection(found[name] for name in ids)
    first_site: dict[str, int] = {}
    for number, site in enumerate(collection.sites):
        first_site.setdefault(collection.documents[site.document].id, number)

    tables, block_of = [], np.zeros(len(collection.sites), int)
    for shard, folder in enumerate(job.inputs("input_links")):
        sites = read_table(folder / "sites.parquet")
        starts = np.array([first_site[name] for name in sites.document], int)
        numbers = starts + sites.groupby("document").cumcount().to_numpy()
        block_of[numbers] = sites.block * len(shards) + shard
        tables.append(renumbered(read_table(folder / "links.parquet"), numbers))
    links = chosen_system(job, *shards).with_links_across(
        collection, labels_of(job, collection, "subtopic"), join_links(tables), block_of
    )
    previous = results_folder(job.config) / "resolve"
    Resolution(Linked(collection, links, []), ids, "collection", previous).save(job.output)
    for place in read_json(source / REPORT)["skipped"]:
        log.warning("Skipped as broken or empty: %s.", place)
    log.info("Resolved %d documents. Open %s.", len(ids), previous / "index.html")
