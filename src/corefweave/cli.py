"""The command line. Heavy libraries are imported only by the command that needs them."""

import gc
import io
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from corefweave.config import Device, Effort, Scope
from corefweave.documents import Kind
from corefweave.errors import CorefweaveError
from corefweave.formats.corefud import COREFUD
from corefweave.formats.ids import Arrival, with_unique_ids
from corefweave.formats.inputs import InputReader
from corefweave.formats.json import JSON, JSON_LINES
from corefweave.formats.registry import FORMATS
from corefweave.formats.result_files import CORRECTIONS_FILE, EVERY_FILE, NAMES_FILE, PAGE_FILE
from corefweave.formats.rucoco import without_twins
from corefweave.model.shipped import NEWS, PLAIN, find_model
from corefweave.nn.hardware import core_count
from corefweave.scoring.table import score_table
from corefweave.storage.cache import LIMIT_VARIABLE, PARTS, entries, size_limit, trim
from corefweave.storage.files import cache_folder
from corefweave.storage.folders import holding
from corefweave.storage.progress import as_command, log
from corefweave.workflow import warm_start
from corefweave.workflow.configuring import pipeline_folder, read_yaml

if TYPE_CHECKING:
    from corefweave.results.resolution import Resolution

app = typer.Typer(
    help="Find which mentions, across documents, refer to the same event or entity.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


SOME_INPUT_SKIPPED = 3  # an exit status

INPUTS = typer.Argument(metavar="INPUT...", help=f"Files or folders: {', '.join(FORMATS)}.")
Output = Annotated[Path, typer.Option("--output", "-o", help="The folder to write to.")]
ModelFolder = Annotated[
    Path | None,
    typer.Option(
        help="Your own results/<preset>/model, 'default', or for ECB+ 'plain' or 'bridged'."
    ),
]
Lang = Annotated[str | None, typer.Option(metavar="en|ru", help="By default, en.")]
TextColumn = Annotated[str, typer.Option(help="The column or key that holds the text.")]
IdColumn = Annotated[str | None, typer.Option(help="By default 'id', or else the file and row.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")]
Encoding = Annotated[str, typer.Option(help="Of the text files, such as utf-16 or cp1252.")]


@app.command()
def resolve(
    output: Output,
    inputs: Annotated[list[Path] | None, INPUTS] = None,
    effort: Annotated[
        Effort | None, typer.Option(help="By default 'fast'; 'accurate' reads with a larger model.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(min=0.01, max=0.99, help="Higher gives fewer, surer links.")
    ] = None,
    singletons: Annotated[
        Literal["keep", "drop"] | None,
        typer.Option(help="'keep' lists lone mentions in chains.csv too."),
    ] = None,
    lang: Lang = None,
    scope: Annotated[
        Scope | None,
        typer.Option(help="Link across the collection (the default for en), or in each document."),
    ] = None,
    model: ModelFolder = None,
    text_column: TextColumn = "text",
    id_column: IdColumn = None,
    date_column: Annotated[
        str | None, typer.Option(help="By default 'date', 'published' or the like.")
    ] = None,
    encoding: Encoding = "utf-8",
    add: Annotated[
        bool, typer.Option("--add", help="Add to the result in that folder, with its options.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Drop the stored documents that the input lacks.")
    ] = False,
    corrections: Annotated[
        list[Path] | None, typer.Option(help="JSON Lines of same, apart and label. They are kept.")
    ] = None,
    names: Annotated[
        Path | None,
        typer.Option(help="Your table of name, aliases, type and id. It is kept."),
    ] = None,
    read_all: Annotated[
        bool | None,
        typer.Option("--read-all/--no-read-all", help="Read boilerplate and other languages too."),
    ] = None,
    resolved_text: Annotated[
        bool, typer.Option("--resolved-text", help="Also the texts, with names for pronouns.")
    ] = False,
    xlsx: Annotated[bool, typer.Option("--xlsx", help="Also the tables as a workbook.")] = False,
    graphml: Annotated[bool, typer.Option("--graphml", help="Also a graph, for Gephi.")] = False,
    conllu: Annotated[bool, typer.Option("--conllu", help="Also CorefUD's CoNLL-U.")] = False,
    device: Annotated[Device, typer.Option(help="'auto' takes a GPU where it helps.")] = "auto",
) -> None:
    """Find the events and entities in documents, and link them into chains.

    Without an input, resolve the folder's documents again, as after new corrections or names.
    """
    find_model(model, lang, scope)  # a refusal need not wait for the imports
    if replace and (add or not inputs):
        raise CorefweaveError("--replace needs an input to put in place, and cannot go with --add.")
    reader = InputReader(text_column, id_column, encoding, date_column)
    no_documents = [*(corrections or ()), *filter(None, [names])]
    arrivals = _read_inputs(reader, inputs, output, no_documents) if inputs else []

    from corefweave.runs import FolderRun

    options = {
        "model": model and str(model),
        "effort": effort,
        "threshold": threshold,
        "singletons": singletons,
        "read_all": read_all,
        "date_column": date_column,
    }
    resolution, arrived = FolderRun(
        output,
        add=add or not inputs,
        replace=replace,
        options=options,
        extras={"resolved_text": resolved_text, "xlsx": xlsx, "graphml": graphml, "conllu": conllu},
        lang=lang,
        scope=scope,
        device=device,
        corrections=corrections or [],
        names=names,
    )(arrivals)
    _report(resolution, output)
    _finish(reader, [name for name in arrived if name in resolution.other_languages])


@app.command()
def remove(
    folder: Annotated[Path, typer.Argument(metavar="OUT", help="What `resolve` wrote.")],
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Of stored documents.")],
) -> None:
    """Take documents out of a result, and resolve the rest again."""
    from corefweave.runs import FolderRun

    resolution, _ = FolderRun(folder, add=True, remove=ids)([])
    _report(resolution, folder)


def _report(resolution: "Resolution", folder: Path) -> None:
    from corefweave.results.changes import summary

    store, changes = resolution._store, resolution._result.changes
    if changes is not None:
        named = {*store.chains["id"].filter(store.chains["is_named"]).to_numpy()}
        for line in summary(changes, named):
            log.info("%s", line)
    linked = int((store.sizes > 1).sum())
    counts = _counted(len(store.mentions), "mention"), _counted(linked, "chain")
    read, page = _counted(len(store.inputs), "document"), folder / PAGE_FILE
    log.info("%s, %s, %s of two or more. Open %s.", read, *counts, page)
    if problems := resolution._result.ledger.problems:
        log.warning("Corrections that were not followed: %d, named above.", len(problems))


@app.command()
def show(
    folder: Annotated[Path, typer.Argument(metavar="OUT", help="What `resolve` wrote.")],
    query: Annotated[str | None, typer.Argument(help="Words of a name or an event.")] = None,
    top: Annotated[int, typer.Option(min=1, help="How many of each to list.")] = 20,
    as_json: AsJson = False,
) -> None:
    """List a result's stories, leading entities and events, or what matches a query."""
    from corefweave.results.questions import in_words, overview, search
    from corefweave.results.saved import SavedResult

    saved = SavedResult(folder)
    answer = overview(saved, top) if query is None else search(saved, query, top)
    typer.echo(json.dumps(answer, indent=2) if as_json else in_words(answer))


@app.command()
def cache(
    action: Annotated[Literal["show", "clear"], typer.Argument(help="show or clear")] = "show",
    clear: Annotated[bool, typer.Option("--clear", hidden=True)] = False,
) -> None:
    """Show the size of the cache, or clear it. Pretrained models are in Hugging Face's own."""
    folder, limit = cache_folder(), size_limit()
    if clear or action == "clear":
        log.info("Freed %.0f MB.", trim(folder, 0, PARTS) / 1e6)
    typer.echo(f"{folder}, limited to {limit / 1e9:g} GB besides downloads ({LIMIT_VARIABLE})")
    for part in PARTS:
        sizes = [entry.size for entry in entries(folder / part)]
        typer.echo(f"  {part:<10}{sum(sizes) / 1e6:10.1f} MB in {_counted(len(sizes), 'file')}")


@app.command()
def parse(
    inputs: Annotated[list[Path], INPUTS],
    output: Output,
    lang: Lang = None,
    model: ModelFolder = None,
    text_column: TextColumn = "text",
    id_column: IdColumn = None,
    encoding: Encoding = "utf-8",
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite trees that differ, as edited ones do.")
    ] = False,
) -> None:
    """Write each document's discourse (RST) tree as an rs3 file."""
    folder = find_model(model, lang)
    folder = PLAIN if folder == NEWS else folder  # the default model has no use for a parser
    reader = InputReader(text_column, id_column, encoding)
    documents = with_unique_ids(_read_inputs(reader, inputs, output))

    from corefweave.api import load
    from corefweave.results.trees import write_trees

    with holding(output):
        count = write_trees(output, documents, load(folder, lang=lang)._pipeline, replace)
    trees, sources = _counted(count, "tree"), _counted(len(documents), "document")
    log.info("Wrote %s to %s, for %s.", trees, output, sources)
    _finish(reader)


def _read_inputs(
    reader: InputReader, inputs: list[Path], output: Path, ignored: Sequence[Path] = ()
) -> list[Arrival]:
    folder = output.resolve()
    for path in (path.resolve() for path in inputs):
        if path in (folder, *(folder / name for name in EVERY_FILE)):
            raise CorefweaveError(
                f"{path} is an input, and would be overwritten. Choose another -o."
            )
    arrivals = reader.arrivals(inputs, [*ignored, output / CORRECTIONS_FILE, output / NAMES_FILE])
    log.info("Read %s.", _counted(len(arrivals), "document"))
    return arrivals


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _finish(reader: InputReader, foreign: Sequence[str] = ()) -> None:
    for what, places in (
        ("Passed over as of unknown types", reader.passed_over),
        ("Skipped as broken, scanned or empty", reader.skipped),
        ("Kept without mentions, as in other languages", foreign),
    ):
        if places:
            shown = "; ".join(places[:3]) + ("; …" if places[3:] else "")
            log.warning("%s: %d (%s).", what, len(places), shown)
    if reader.skipped or foreign:
        raise typer.Exit(SOME_INPUT_SKIPPED)


@app.command()
def score(
    gold: Annotated[
        Path, typer.Argument(help="JSON Lines, CoNLL-U, RuCoCo JSON (a file or a folder) or CoNLL.")
    ],
    predicted: Annotated[Path, typer.Argument(help="In the same format.")],
    as_json: AsJson = False,
    singletons: Annotated[
        Literal["keep", "drop"], typer.Option(help="'drop' removes them from both sides.")
    ] = "keep",
    kind: Annotated[Kind, typer.Option(help="What the mentions in CoNLL files are.")] = "entity",
    match: Annotated[
        Literal["exact", "head"], typer.Option(help="What makes two mentions the same one.")
    ] = "exact",
) -> None:
    """Score predicted chains against gold ones: MUC, B³, CEAF-e, CoNLL and LEA."""
    from corefweave.scoring import protocol

    forms = {path: FORMATS.get(path.suffix.lower()) for path in (gold, predicted)}
    are_documents = [
        form in (JSON, JSON_LINES, COREFUD) or path.is_dir() for path, form in forms.items()
    ]
    if all(are_documents):
        reader = InputReader()
        key, response = reader.read([gold]), reader.read([predicted])
        if reader.skipped:
            raise CorefweaveError("A score needs both sides whole. Mend what was skipped.")
        if predicted.is_dir():
            response = without_twins(response, {document.id for document in key})
        if len(key) == len(response) == 1 and gold.suffix == ".json":  # named after their files
            response = [response[0].model_copy(update={"id": key[0].id})]
        report = protocol.score(key, response, singletons=singletons, match=match)
    elif any(are_documents):
        raise CorefweaveError(
            f"{gold} and {predicted} must both be JSON or CoNLL-U, or both CoNLL."
        )
    elif match == "head":
        raise CorefweaveError("CoNLL-2012 files have no heads. Score their CoNLL-U instead.")
    else:
        report = protocol.score_conll(gold, predicted, kind=kind, singletons=singletons)
    typer.echo(json.dumps(report, indent=2) if as_json else score_table(report))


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
def stage(
    name: str, overrides: str | None = None, experiment: str | None = None, gpus: int | None = None
) -> None:
    """Bring a stage up to date. Snakemake passes its config as JSON; DVC uses config.yaml."""
    given = json.loads(overrides) if overrides else read_yaml(Path("config.yaml"))
    if warm_start.ADDRESS in os.environ:
        raise typer.Exit(warm_start.hand_over(name, given, experiment))

    from corefweave.workflow.gpus import claiming_gpu
    from corefweave.workflow.runner import run_command

    with claiming_gpu(gpus):
        run_command(name, given, experiment)


def main() -> None:
    gc.set_threshold(100_000, 20, 20)  # by default, a third of a run goes to sweeping live tuples
    # With one allocator, Arrow's tables take the room that a model's steps have freed.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    _limit_threads()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a console in cp1251 has no "³"
            stream.reconfigure(errors="backslashreplace")
    with as_command():
        app()


def _limit_threads() -> None:
    """`--cores 8` on two cores exports eight threads, which then fight over them."""
    cores = core_count()
    for variable in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        if (threads := os.environ.get(variable, "")).isdigit():
            os.environ[variable] = str(min(int(threads), cores))
