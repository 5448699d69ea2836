"""Score tables and training curves, for `dvc plots` and `snakemake --report`."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from corefweave.documents import KINDS
from corefweave.storage.files import read_json
from corefweave.workflow.curves import CURVES

COLUMNS = 4


def score_rows(metrics: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The headline figure of each system and kind."""
    systems = {metrics["protocol"].get("system", "within_documents"): metrics} | {
        name: figures
        for name, figures in metrics.items()
        if isinstance(figures, dict) and "protocol" in figures
    }
    systems.pop("without_singletons", None)
    for system, report in systems.items():
        scores = report["without_singletons"] if system == "end_to_end" else report
        protocol = "mentions: {mentions}; singletons: {singletons}".format(**scores["protocol"])
        for kind in (kind for kind in KINDS if kind in scores):
            rucoco = {
                name: s["f1"] for name, s in scores[kind].items() if name.startswith("rucoco")
            }
            for metric, f1 in (rucoco or {"conll": scores[kind]["conll"]}).items():
                yield {
                    "system": system,
                    "kind": kind,
                    "metric": metric,
                    "f1": f1,
                    "protocol": protocol,
                }


def write_plots(results: Path, stages: Sequence[str], metrics: dict[str, Any]) -> None:
    import pandas as pd  # slow to import
    from matplotlib.figure import Figure

    plots, tables = results / "plots", results / "report"
    for folder in (plots, tables):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
    pd.DataFrame(score_rows(metrics)).round(2).to_html(tables / "scores.html", index=False)
    pd.DataFrame(metrics["cost"]).T.to_html(tables / "cost.html")

    paths = [path for name in stages if (path := results / name / CURVES).exists()]
    if not paths:  # nothing was trained
        return
    curves = pd.DataFrame(point for path in paths for point in read_json(path)).groupby("network")
    rows = -(-len(curves) // COLUMNS)
    figure = Figure(figsize=(3 * COLUMNS, 2 * rows), layout="tight")
    for place, (network, curve) in enumerate(curves, start=1):
        curve[["step", "loss"]].to_csv(plots / f"{network}.csv", index=False)
        figure.add_subplot(rows, COLUMNS, place, title=network).plot(curve.step, curve.loss)
    figure.savefig(tables / "training-curves.png", dpi=80)
