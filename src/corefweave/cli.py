"""The command line. Heavy libraries are imported only by the command that needs them."""

import json
import logging
import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from corefweave.config import Effort, load_config, pipeline_folder, read_yaml
from corefweave.documents import KINDS, Kind
from corefweave.errors import CorefweaveError
from corefweave.formats.jsonl import read_documents, write_documents
from corefweave.progress import log

app = typer.Typer(
    help="Find which mentions, across documents, refer to the same event or entity.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.command()
def resolve(
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="JSON Lines documents with mentions.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="Folder for documents.jsonl.")],
    model: Annotated[
        Path | None, typer.Option(help="Your own model: results/<preset>/model.")
    ] = None,
    effort: Annotated[
        Effort, typer.Option(help="'accurate' adds bridges, trees and a joint pass.")
    ] = "fast",
) -> None:
    """Link the documents' mentions into chains."""
    target = output / "documents.jsonl"
    if any(target.exists() and target.samefile(path) for path in inputs):
        raise CorefweaveError(f"{target} is an input, and would be overwritten. Choose another -o.")
    documents = [document for path in inputs for document in read_documents(path)]
    if not documents:
        raise CorefweaveError(f"There are no documents in {', '.join(map(str, inputs))}.")
    output.mkdir(parents=True, exist_ok=True)  # fail now, not after the work

    from corefweave import api

    resolved = api.resolve(documents, effort=effort, model=model)
    write_documents(target, resolved)
    chains = [mention.chain for document in resolved for mention in document.mentions or ()]
    log.info(
        "Wrote %s: %d documents, %d mentions, %d chains.",
        target,
        len(resolved),
        len(chains),
        len(set(chains)),
    )


@app.command()
def score(
    gold: Annotated[Path, typer.Argument(help="JSON Lines (*.jsonl, *.json) or CoNLL.")],
    predicted: Annotated[Path, typer.Argument(help="In the same format.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
    singletons: Annotated[
        Literal["keep", "drop"], typer.Option(help="'drop' removes them from both sides.")
    ] = "keep",
    kind: Annotated[Kind, typer.Option(help="What the mentions in CoNLL files are.")] = "entity",
) -> None:
    """Score predicted chains against gold ones: MUC, B³, CEAF-e, CoNLL and LEA."""
    from corefweave.scoring import protocol

    are_json = [path.suffix.lower() in (".jsonl", ".json", ".ndjson") for path in (gold, predicted)]
    if all(are_json):
        report = protocol.score(
            read_documents(gold), read_documents(predicted), singletons=singletons
        )
    elif any(are_json):
        raise CorefweaveError(f"{gold} and {predicted} must both be JSON Lines, or both CoNLL.")
    else:
        report = protocol.score_conll(gold, predicted, kind=kind, singletons=singletons)
    typer.echo(json.dumps(report, indent=2) if as_json else _table(report))


def _table(report: dict[str, Any]) -> str:
    lines = []
    for kind in (kind for kind in KINDS if kind in report):
        lines.append(f"{kind:<8}{'recall':>8}{'precision':>11}{'F1':>7}")
        for key, name in (("muc", "MUC"), ("b3", "B³"), ("ceafe", "CEAF-e"), ("lea", "LEA")):
            lines.append(
                "{:<8}{recall:8.2f}{precision:11.2f}{f1:7.2f}".format(name, **report[kind][key])
            )
        lines += [f"{'CoNLL':<27}{report[kind]['conll']:7.2f}", ""]
    protocol = "; ".join(f"{key}: {value}" for key, value in report["protocol"].items())
    return "\n".join([*lines, f"Protocol. {protocol}."])


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(context: typer.Context) -> None:
    """Run the workflow in this folder. Arguments go to Snakemake."""
    snakefile = pipeline_folder() / "Snakefile"
    raise typer.Exit(
        subprocess.call(
            [sys.executable, "-m", "snakemake", "--snakefile", snakefile, *context.args]
        )
    )


@app.command(hidden=True)
def stage(name: str, overrides: str | None = None) -> None:
    """Bring a stage up to date. Snakemake passes its config as JSON; DVC uses config.yaml."""
    from corefweave.stages.runner import run_stage

    run_stage(
        name, load_config(json.loads(overrides) if overrides else read_yaml(Path("config.yaml")))
    )


def main() -> None:
    _limit_threads()
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app()
    except (CorefweaveError, OSError) as error:
        sys.exit(f"corefweave: {error}")


def _limit_threads() -> None:
    """`--cores 8` on two cores exports eight threads, which then fight over them."""
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    for variable in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        if (threads := os.environ.get(variable, "")).isdigit():
            os.environ[variable] = str(min(int(threads), cores))
