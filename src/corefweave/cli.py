"""The command line. Heavy libraries are imported only by the command that needs them."""

import gc
import json
import os
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from corefweave.config import Effort, Scope, pipeline_folder, read_yaml
from corefweave.documents import KINDS, Document, Kind
from corefweave.errors import CorefweaveError
from corefweave.formats.inputs import InputReader
from corefweave.formats.json import JSON, JSON_LINES
from corefweave.formats.registry import FORMATS
from corefweave.model.shipped import NEWS, PLAIN, SCOPES, find_model
from corefweave.storage.progress import as_command, log
from corefweave.workflow import warm_start

app = typer.Typer(
    help="Find which mentions, across documents, refer to the same event or entity.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


SOME_INPUT_SKIPPED = 3  # an exit status
OUTPUT_FILES = ("documents.jsonl", "mentions.parquet", "chains.csv")  # that could also be read
METRIC_NAMES = {
    "mentions": "Mentions",
    "muc": "MUC",
    "b3": "B³",
    "ceafe": "CEAF-e",
    "lea": "LEA",
    "rucoco_lea": "RuCoCo LEA",
    "rucoco_lea_no_split": "RuCoCo LEA, no splits",
}

Inputs = Annotated[
    list[Path], typer.Argument(metavar="INPUT...", help=f"Files or folders: {', '.join(FORMATS)}.")
]
Output = Annotated[Path, typer.Option("--output", "-o", help="The folder to write to.")]
ModelFolder = Annotated[
    Path | None,
    typer.Option(help="Your own results/<preset>/model, or the ECB+ models 'plain' or 'bridged'."),
]
Lang = Annotated[str | None, typer.Option(metavar="en|ru", help="By default, en.")]
TextColumn = Annotated[str, typer.Option(help="The column or key that holds the text.")]
IdColumn = Annotated[str | None, typer.Option(help="By default 'id', or else the file and row.")]
Encoding = Annotated[str, typer.Option(help="Of the text files, such as utf-16 or cp1252.")]


@app.command()
def resolve(
    inputs: Inputs,
    output: Output,
    effort: Annotated[Effort, typer.Option(help="'accurate' reads with a larger model.")] = "fast",
    threshold: Annotated[
        float | None, typer.Option(min=0.01, max=0.99, help="Higher gives fewer, surer links.")
    ] = None,
    singletons: Annotated[
        Literal["keep", "drop"], typer.Option(help="Whether chains.csv lists lone mentions.")
    ] = "drop",
    lang: Lang = None,
    scope: Annotated[
        Scope | None,
        typer.Option(help="Link across the collection (en only), or in each document."),
    ] = None,
    model: ModelFolder = None,
    text_column: TextColumn = "text",
    id_column: IdColumn = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Find the events and entities in documents, and link them into chains."""
    find_model(model, lang, scope)  # a refusal need not wait for the imports
    reader = InputReader(text_column, id_column, encoding)
    documents = _read_inputs(reader, inputs, output)

    from corefweave.api import load

    loaded = load(model, effort=effort, lang=lang, scope=scope)
    resolution = loaded.resolve(documents, threshold=threshold, previous=output)
    resolution.save(output, singletons=singletons)
    sizes = [len(chain.mentions) for chain in resolution.chains]
    found = _counted(sum(sizes), "mention"), _counted(sum(size > 1 for size in sizes), "chain")
    read, page = _counted(len(documents), "document"), output / "index.html"
    log.info("%s, %s, %s of two or more. Open %s.", read, *found, page)
    _finish(reader)


@app.command()
def parse(
    inputs: Inputs,
    output: Output,
    lang: Lang = None,
    model: ModelFolder = None,
    text_column: TextColumn = "text",
    id_column: IdColumn = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Write each document's discourse (RST) tree as an rs3 file."""
    folder = find_model(model, lang, SCOPES.get(lang or "en"))
    folder = PLAIN if folder == NEWS else folder  # the default model has no use for a parser
    reader = InputReader(text_column, id_column, encoding)
    documents = _read_inputs(reader, inputs, output)

    from corefweave.api import load
    from corefweave.results.trees import write_trees

    count = write_trees(output, documents, load(folder, lang=lang)._pipeline)
    trees, sources = _counted(count, "tree"), _counted(len(documents), "document")
    log.info("Wrote %s to %s, for %s.", trees, output, sources)
    _finish(reader)


def _read_inputs(reader: InputReader, inputs: list[Path], output: Path) -> list[Document]:
    folder = output.resolve()
    for path in (path.resolve() for path in inputs):
        if path in (folder, folder / "rucoco", *(folder / name for name in OUTPUT_FILES)):
            raise CorefweaveError(
                f"{path} is an input, and would be overwritten. Choose another -o."
            )
    documents = reader.read(inputs, output)
    output.mkdir(parents=True, exist_ok=True)  # fail now, not after the work
    log.info("Read %s.", _counted(len(documents), "document"))
    return documents


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _finish(reader: InputReader) -> None:
    if reader.skipped:
        shown = "; ".join(reader.skipped[:3]) + ("; …" if reader.skipped[3:] else "")
        log.warning("Skipped as broken or empty: %d (%s).", len(reader.skipped), shown)
        raise typer.Exit(SOME_INPUT_SKIPPED)


@app.command()
def score(
    gold: Annotated[
        Path, typer.Argument(help="JSON Lines, RuCoCo JSON (a file or a folder) or CoNLL.")
    ],
    predicted: Annotated[Path, typer.Argument(help="In the same format.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
    singletons: Annotated[
        Literal["keep", "drop"], typer.Option(help="'drop' removes them from both sides.")
    ] = "keep",
    kind: Annotated[Kind, typer.Option(help="What the mentions in CoNLL files are.")] = "entity",
) -> None:
    """Score predicted chains against gold ones: MUC, B³, CEAF-e, CoNLL and LEA."""
    from corefweave.scoring import protocol

    forms = {path: FORMATS.get(path.suffix.lower()) for path in (gold, predicted)}
    are_json = [form in (JSON, JSON_LINES) or path.is_dir() for path, form in forms.items()]
    if all(are_json):
        reader = InputReader()
        key, response = reader.read([gold]), reader.read([predicted])
        if reader.skipped:
            raise CorefweaveError("A score needs both sides whole. Mend what was skipped.")
        if len(key) == len(response) == 1 and gold.suffix == ".json":  # named after their files
            response = [response[0].model_copy(update={"id": key[0].id})]
        report = protocol.score(key, response, singletons=singletons)
    elif any(are_json):
        raise CorefweaveError(f"{gold} and {predicted} must both be JSON, or both CoNLL.")
    else:
        report = protocol.score_conll(gold, predicted, kind=kind, singletons=singletons)
    typer.echo(json.dumps(report, indent=2) if as_json else _table(report))


def _table(report: dict[str, Any]) -> str:
    lines = []
    for kind in (kind for kind in KINDS if kind in report):
        lines.append(f"{kind:<22}{'recall':>8}{'precision':>11}{'F1':>7}")
        lines += [
            "{:<22}{recall:8.2f}{precision:11.2f}{f1:7.2f}".format(name, **report[kind][key])
            for key, name in METRIC_NAMES.items()
            if key in report[kind]
        ]
        lines += [f"{'CoNLL':<41}{report[kind]['conll']:7.2f}", ""]
    protocol = "; ".join(f"{key}: {value}" for key, value in report["protocol"].items())
    return "\n".join([*lines, f"Protocol. {protocol}."])


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(context: typer.Context) -> None:
    """Run the workflow in this folder. Arguments go to Snakemake."""
    folder, arguments = pipeline_folder(), list(context.args)
    for place, (option, value) in enumerate(pairwise(context.args), start=1):
        if option == "--profile" and not Path(value).exists() and (folder / value).is_dir():
            arguments[place] = str(folder / value)  # one of the package's, such as profiles/slurm
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(folder / "Snakefile")]
    raise typer.Exit(subprocess.call([*command, *arguments]))


@app.command(hidden=True)
def stage(name: str, overrides: str | None = None, experiment: str | None = None) -> None:
    """Bring a stage up to date. Snakemake passes its config as JSON; DVC uses config.yaml."""
    given = json.loads(overrides) if overrides else read_yaml(Path("config.yaml"))
    if warm_start.ADDRESS in os.environ:
        raise typer.Exit(warm_start.hand_over(name, given, experiment))

    from corefweave.workflow.runner import run_command

    run_command(name, given, experiment)


def main() -> None:
    gc.set_threshold(100_000, 20, 20)  # by default, a third of a run goes to sweeping live tuples
    _limit_threads()
    with as_command():
        app()


def _limit_threads() -> None:
    """`--cores 8` on two cores exports eight threads, which then fight over them."""
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    for variable in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        if (threads := os.environ.get(variable, "")).isdigit():
            os.environ[variable] = str(min(int(threads), cores))
