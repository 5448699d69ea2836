"""Gathering the stages' figures: metrics.json, and the tables and curves of the reports."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from safetensors import safe_open

from corefweave.config import EFFORTS, Config
from corefweave.documents import KINDS
from corefweave.errors import CorefweaveError
from corefweave.storage.files import read_json, rounded, write_json
from corefweave.storage.progress import log
from corefweave.workflow.context import COST, REPORT
from corefweave.workflow.graph import parts, results_folder, training_stages
from corefweave.workflow.manifest import is_current

DEMO_NOTE = (
    "The demo's scores come from a few invented stories, and only show that the pipeline works. "
    "For real ones, run: snakemake --cores 8 --resources gpu=1 --config preset=ecbplus"
)
COLUMNS = 4
CURVES = "curves.json"
POINTS = 40


def write_metrics(config: Config) -> None:
    results, stages = results_folder(config), training_stages(config)
    jobs = [part for name in stages for part in parts(name, config)]
    # DVC does not watch what lies outside the project, such as an encoder in a local folder.
    for part in (part for part in jobs if not is_current(part, config)):
        raise CorefweaveError(f"{part} is out of date. Run snakemake, or dvc repro --force.")

    reports = {
        name: read_json(path) for name in stages if (path := results / name / REPORT).exists()
    }
    across, within = (reports.pop(name, None) for name in ("evaluation", "document_evaluation"))
    metrics: dict[str, Any] = across or within or {}
    if across and within:
        metrics["within_documents"] = within
    if yardstick := reports.pop("yardstick", None):
        metrics["yardstick"] = yardstick
    metrics |= {
        "stages": reports,
        "cost": {part: read_json(results / part / COST) for part in jobs},
    }
    scored = [(across, [config.corpus.name]), (within, [config.document_corpus.name])]
    if "demo" in next((names for report, names in scored if report), config.yardstick.names):
        metrics["note"] = DEMO_NOTE
    write_plots(results, stages, metrics)
    write_json(results / "metrics.json", rounded(metrics))

    log.info("F1, from %s:", results / "metrics.json")
    for row in score_rows(metrics):
        log.info("  %(system)-17s%(kind)-8s%(metric)-21s%(f1)5.1f  %(protocol)s", row)
    if "protocol" in metrics:
        log.info("Protocol. %s.", "; ".join(f"{k}: {v}" for k, v in metrics["protocol"].items()))
    if "note" in metrics:
        log.info(metrics["note"])


def score_rows(metrics: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The headline figure of each system and kind."""
    if "protocol" in metrics:
        yield from _test_rows(metrics)
    for effort in EFFORTS if "yardstick" in metrics else ():
        for name, report in metrics["yardstick"][effort].items():
            kinds = {kind: report[kind] for kind in KINDS if kind in report} or {"entity": report}
            for kind, scores in kinds.items():
                for key in [key for key in ("conll", "heads_aligned", "f1") if key in scores][:1]:
                    row = {"system": f"news, {effort}", "kind": kind, "metric": name}
                    yield row | {"f1": scores[key], "protocol": report["protocol"]}


def _test_rows(metrics: dict[str, Any]) -> Iterator[dict[str, Any]]:
    systems = {metrics["protocol"].get("system", "within_documents"): metrics} | {
        name: figures
        for name, figures in metrics.items()
        if isinstance(figures, dict) and "protocol" in figures
    }
    systems.pop("without_singletons", None)
    for system, report in systems.items():
        scores = report["without_singletons"] if system == "end_to_end" else report
        template = "mentions: {mentions}; singletons: {singletons}"
        protocol = {"protocol": template.format(**scores["protocol"])}
        for kind in (kind for kind in KINDS if kind in scores):
            rucoco = {
                name: s["f1"] for name, s in scores[kind].items() if name.startswith("rucoco")
            }
            for metric, f1 in (rucoco or {"conll": scores[kind]["conll"]}).items():
                yield {"system": system, "kind": kind, "metric": metric, "f1": f1} | protocol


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


def write_curves(checkpoints: Path, output: Path) -> None:
    curves = []
    for path in sorted(checkpoints.glob("*.safetensors")):
        with safe_open(path, framework="np") as file:
            losses = file.get_tensor("steps/losses")
        size = len(losses) // POINTS + 1
        curves += [
            {"network": path.stem, "step": step, "loss": float(losses[step - size : step].mean())}
            for step in range(size, len(losses) + 1, size)
        ]
    if curves:
        write_json(output / CURVES, curves)
