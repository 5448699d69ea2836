"""The last, cheap step: gathering the stages' figures into results/<preset>/metrics.json."""

from typing import Any

from corefweave.config import Config
from corefweave.errors import CorefweaveError
from corefweave.storage.files import read_json, rounded, write_json
from corefweave.storage.progress import log
from corefweave.workflow.context import COST, REPORT
from corefweave.workflow.graph import parts, results_folder, training_stages
from corefweave.workflow.manifest import is_current
from corefweave.workflow.plots import score_rows, write_plots

DEMO_NOTE = (
    "The demo's scores come from a few invented stories, and only show that the pipeline works. "
    "For real ones, run: snakemake --cores 8 --resources gpu=1 --config preset=ecbplus"
)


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
    metrics: dict[str, Any] = across or within
    if across and within:
        metrics["within_documents"] = within
    metrics |= {
        "stages": reports,
        "cost": {part: read_json(results / part / COST) for part in jobs},
    }
    if (config.corpus if across else config.document_corpus).name == "demo":
        metrics["note"] = DEMO_NOTE
    write_plots(results, stages, metrics)
    write_json(results / "metrics.json", rounded(metrics))

    log.info("F1 on test, from %s:", results / "metrics.json")
    for row in score_rows(metrics):
        log.info("  %(system)-17s%(kind)-8s%(metric)-21s%(f1)5.1f  %(protocol)s", row)
    log.info("Protocol. %s.", "; ".join(f"{k}: {v}" for k, v in metrics["protocol"].items()))
    if "note" in metrics:
        log.info(metrics["note"])
