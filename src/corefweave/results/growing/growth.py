"""Whether a run need resolve only its new documents, and the result if so."""

from dataclasses import replace
from pathlib import Path

from corefweave.model.pipeline import Pipeline, component_names
from corefweave.results.adding import Intake
from corefweave.results.annotated import as_given
from corefweave.results.changes import Succession
from corefweave.results.earlier_chains import EarlierChains
from corefweave.results.growing.placing import Placement
from corefweave.results.growing.reading import Arrivals
from corefweave.results.growing.splicing import Splice
from corefweave.results.listing import follow_names, report_absent
from corefweave.results.result import Request, Result
from corefweave.results.saved import Earlier
from corefweave.results.store.rows import values_of
from corefweave.results.store.store import Store
from corefweave.storage.progress import log
from corefweave.text.dates import document_dates

LEAST_DOCUMENTS = 200  # fewer are all resolved again in a few seconds
MOST_ADDED = 0.1  # of the documents, since they were all resolved together; differences add up
MOST_CONTEXT = 0.5  # of the stored documents; with more, little would be saved


def growth_key(model: Pipeline, documents: int) -> str | None:
    """The context is chosen for the steps of the default model, and of those trained like it."""
    can_grow = "story_linker" in component_names(model.description, model.scope)
    return model.key if can_grow and documents >= LEAST_DOCUMENTS else None


def grown(model: Pipeline, intake: Intake, request: Request, cache: Path) -> Result | None:
    """None if all the documents are to be resolved."""
    earlier = request.earlier
    if not (earlier and isinstance(store := earlier.found, Store)):
        return None
    if not _only_adds(earlier, store, intake, request):
        return None
    new, known = intake.documents[len(store.inputs) :], request.all_names()
    result = Result(
        store,
        model.scope,
        request.options,
        request.all_corrections(),
        known,
        earlier.ledger.model_copy(update={"added": earlier.ledger.added + len(new)}),
        [],
        earlier.successors,
        request.lineage(),
    )
    if new:
        dates, threshold = document_dates(intake.documents), request.options.threshold
        arrivals = Arrivals(store, new, dates)
        if not request.options.read_all:
            arrivals.screen()
        arrivals.find_names(model, known, cache, threshold)
        if len(arrivals.context) > MOST_CONTEXT * len(store.inputs):
            return None
        arrivals.report()
        log.info("Stored documents that bear on the new ones: %d.", len(arrivals.context))
        state, listed = follow_names(
            model.resolve(arrivals.with_context(), cache, threshold), known
        )
        placed = Placement(store, state, [as_given(d, d.mentions) for d in new], dates)
        result = _spliced(result, earlier, Splice(store, placed, known, listed))
    report_absent(known, set(values_of(result.store.chains["listed"].drop_null())))
    for problem in result.ledger.problems:
        log.warning(problem)
    return result


def _only_adds(earlier: Earlier, store: Store, intake: Intake, request: Request) -> bool:
    """It adds a few documents, and changes nothing that the stored chains rest on."""
    count, corrections = len(store.inputs), request.all_corrections()
    recipe, new = request.recipe(corrections, request.all_names()), intake.documents[count:]
    if not (request.is_added and intake.arrived) or request.removed or not recipe:
        return False
    corrected = {name for correction in corrections for name, *_ in correction.places}
    dates = document_dates(intake.documents)  # a new date may show how an old one is to be read
    return (
        recipe == earlier.ledger.recipe
        and earlier.ledger.added + len(new) <= MOST_ADDED * len(intake.documents)
        and corrected.isdisjoint(document.id for document in new)
        and intake.documents[:count] == store.inputs
        and [dates.get(document.id) for document in store.inputs] == store.dates
    )


def _spliced(result: Result, earlier: Earlier, splice: Splice) -> Result:
    before, after = result.store, splice.store()
    changed = before.members(before.chains_among({*splice.touched, *splice.merged}))
    current = {document.id: document.id for document in before.inputs}
    succession = Succession(
        earlier, after, EarlierChains.in_store(before, changed), current, splice.merged
    )
    changes = succession.changes(after.chains_among(splice.touched))
    return replace(result, store=after, changes=changes, successors=succession.successors)
