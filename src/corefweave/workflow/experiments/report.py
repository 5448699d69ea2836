"""The `experiments` target's last step: the record, the CSV, the plot and the docs' tables."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from corefweave.documents import KINDS
from corefweave.errors import CorefweaveError
from corefweave.storage.files import replacing
from corefweave.storage.progress import log
from corefweave.workflow.configuring import pipeline_folder, read_yaml
from corefweave.workflow.experiments.grid import FOLDER, Grid
from corefweave.workflow.experiments.rows import make_rows
from corefweave.workflow.experiments.tables import page
from corefweave.workflow.experiments.trials import update_record
from corefweave.workflow.graph import folder_of
from corefweave.workflow.manifest import is_current

TABLES = Path("docs", "experiment-tables.md")


def write_experiments(grid: Grid) -> None:
    jobs = {
        name: list(grid.jobs(trial.experiment, trial.stage)) for name, trial in grid.trials.items()
    }
    distinct = {
        folder_of(part, config): (part, config) for each in jobs.values() for config, part in each
    }
    current = {folder for folder, context in distinct.items() if is_current(*context)}
    finished = [
        trial
        for name, trial in grid.trials.items()
        if current.issuperset(folder_of(part, config) for config, part in jobs[name])
    ]
    records = update_record(grid, finished)
    if not any(record["train"] for record in records):
        raise CorefweaveError("No trial of a model has been run, so there is nothing to compare.")
    waiting = sorted(grid.trials.keys() - {record["name"] for record in records})
    rows = make_rows(records, grid.reference)
    rows.to_csv(FOLDER.with_suffix(".csv"), index=False)
    plot_differences(rows, grid.reference, FOLDER.with_suffix(".png"))
    published = read_yaml(pipeline_folder() / "workflow/published.yaml")
    with replacing(TABLES) as scratch:
        text = page(rows, records, published, grid.reference, waiting)
        scratch.write_text(text, encoding="utf-8")
    log.info(
        "%d of %d trials are in %s.csv and %s.", len(records), len(grid.trials), FOLDER, TABLES
    )


def plot_differences(rows: pd.DataFrame, reference: str, path: Path) -> None:
    """For the resolver alone."""
    compared = rows[(rows.system == "resolver") & rows.difference.notna()]
    names = compared.variant + compared.swapped.map({True: " (swapped in)", False: ""})
    names += compared.current_code.map({True: "", False: " †"})
    sample = (compared["sample"] > 0).map({True: " sample", False: ""})
    setting = compared.train + " → " + compared.test + " " + compared.split + sample
    compared = compared.assign(name=setting + ": " + names).drop_duplicates(["name", "kind"])
    places = {name: place for place, name in enumerate(sorted(set(compared.name), reverse=True))}

    figure = Figure(figsize=(10, 1.5 + len(places) / 4), layout="constrained")
    for axes, kind in zip(figure.subplots(1, len(KINDS), sharey=True), KINDS, strict=True):
        shown = compared[compared.kind == kind]
        heights = shown.name.map(places)
        axes.axvline(0, color="grey", linewidth=0.8)
        axes.hlines(heights, shown.difference_low, shown.difference_high)
        axes.plot(shown.difference, heights, "o")
        axes.set_yticks(list(places.values()), list(places))
        axes.set(title=f"{kind} chains", xlabel=f"CoNLL F1, less that of {reference}")
    figure.suptitle("The resolver alone, with 95% intervals over topics; † is from earlier code")
    figure.savefig(path, dpi=90)
