"""What the step for names reads: a table of places, and the weight of each piece of evidence."""

import shutil
from collections.abc import Iterator

import numpy as np

from corefweave.components.base import Runtime
from corefweave.components.groups import grouped
from corefweave.components.names import gazetteer as table
from corefweave.components.names import scorer
from corefweave.components.names.gazetteer_building import write_gazetteer
from corefweave.components.names.training import fit_names
from corefweave.components.state import State
from corefweave.components.subtopics.component import Stories
from corefweave.components.within.head_ranker.component import EntityRanker
from corefweave.documents import Document
from corefweave.storage.files import FORMAT_VERSION, cache_folder, write_json
from corefweave.text.lang import ENGLISH
from corefweave.workflow.context import StageContext
from corefweave.workflow.corpus_lists import read_corpora
from corefweave.workflow.graph import Stage
from corefweave.workflow.ranker_files import ranker_files

PILE_SIZES = 5, 30, 200  # documents; users have handfuls as well as thousands


@Stage(settings="gazetteer", light=True)
def gazetteer(context: StageContext) -> None:
    """Cut the public lists of countries, regions and towns down to one small table."""
    territories = read_corpora(context, context.config.gazetteer.names)
    counts = write_gazetteer(context.output, [getattr(d, "record", {}) for d in territories])
    levels = "countries", "regions", "counties", "towns", "capitals"
    context.report({name: counts[level] for name, level in zip(levels, table.LEVELS, strict=True)})


@Stage(
    inputs="ranker_corpus gazetteer fast_ranker",
    settings="name_linker stories fast_ranker train_rankers int8 int8_on_first_use seed",
    only_if={"fast_ranker": "train_rankers"},
    mem_mb=8000,
)
def name_linker(context: StageContext) -> None:
    """Learn when two uses of a name are one entity, from texts whose labels are not read."""
    settings, files = context.config.name_linker, ranker_files(context, "fast")
    documents = [
        Document(id=f"{corpus}/{document.id}", **document.model_dump(include={"text", "date"}))
        for document in context.documents()
        if (corpus := getattr(document, "corpus", "")) in settings.corpora
    ]
    runtime = Runtime([context.scratch, cache_folder() / "vectors"], context.scratch)
    state = EntityRanker(files, "fast")(State.start(documents, ENGLISH), runtime)
    stories, rng = Stories(files, "fast"), np.random.default_rng(context.config.seed)
    whole = stories(state, runtime)
    piles = [whole, *(stories(state.with_documents(some), runtime) for some in _piles(whole, rng))]
    places = table.Gazetteer(context.input("gazetteer"))
    weights, report = fit_names(piles, places, settings.namesakes, rng)
    content = weights._asdict() | {"toponyms": weights.toponyms._asdict()}
    write_json(context.output / scorer.FILE, {"format_version": FORMAT_VERSION, "weights": content})
    shutil.copyfile(context.input("gazetteer") / table.FILE, context.output / table.FILE)
    context.report(report)


def _piles(state: State, rng: np.random.Generator) -> Iterator[list[Document]]:
    """Parts of the collection, each with a few documents of each of its stories."""
    pairs = zip(state.collection.documents, state.document_attributes["subtopic"], strict=True)
    stories = list(grouped(pairs, lambda pair: pair[1]).values())
    pile: list[Document] = []
    size = rng.choice(PILE_SIZES)
    for number in rng.permutation(len(stories)):
        pile += [document for document, _ in stories[number][: size // 3 + 1]]
        if len(pile) >= size:
            yield pile
            pile, size = [], rng.choice(PILE_SIZES)
