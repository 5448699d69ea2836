"""The `experiments` target's last step: the record, the CSV, the plot and the docs' tables."""

from pathlib import Path

from corefweave.config import pipeline_folder, read_yaml
from corefweave.errors import CorefweaveError
from corefweave.experiments.grid import FOLDER, Grid
from corefweave.experiments.plot import plot_differences
from corefweave.experiments.rows import make_rows
from corefweave.experiments.tables import page
from corefweave.experiments.trials import update_record
from corefweave.progress import log
from corefweave.stages.manifest import is_current
from corefweave.storage import replacing

TABLES = Path("docs", "experiment-tables.md")


def write_experiments(grid: Grid) -> None:
    finished = [
        trial
        for trial in grid.trials.values()
        if all(is_current(part, own) for own, part in grid.jobs(trial.experiment, trial.stage))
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
