"""The last, cheap step: gathering the stages' figures into results/<preset>/metrics.json."""

from corefweave.config import Config
from corefweave.documents import KINDS
from corefweave.progress import log
from corefweave.scoring.protocol import rounded
from corefweave.stages.graph import STAGES, results_folder
from corefweave.stages.job import REPORT
from corefweave.storage import read_json, write_json

COST = "cost.json"

DEMO_NOTE = (
    "The demo's scores come from a few invented stories, and only show that the pipeline works. "
    "For real ones, run: snakemake --cores 8 --resources gpu=1 --config preset=ecbplus"
)


def write_metrics(config: Config) -> None:
    results = results_folder(config)
    reports = {
        name: read_json(path) for name in STAGES if (path := results / name / REPORT).exists()
    }
    costs = {name: read_json(results / name / COST) for name in STAGES}
    metrics = {**reports.pop("evaluation"), "stages": reports, "cost": costs}
    if config.corpus.name == "demo":
        metrics["note"] = DEMO_NOTE
    write_json(results / "metrics.json", rounded(metrics))

    log.info("CoNLL F1 on test, from %s:", results / "metrics.json")
    for system, scores in (
        ("accurate", metrics),
        ("fast", metrics["fast"]),
        ("same lemma", metrics["lemma_baseline"]),
    ):
        log.info(
            "  %-11s%s",
            system,
            "  ".join(f"{kind} {scores[kind]['conll']:5.1f}" for kind in KINDS if kind in scores),
        )
    log.info(
        "Protocol. %s.", "; ".join(f"{key}: {value}" for key, value in metrics["protocol"].items())
    )
    if "note" in metrics:
        log.info(metrics["note"])
