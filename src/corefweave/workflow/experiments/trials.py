"""The record of finished trials. It is kept in git, so the grid can be run a part at a time."""

import json
from typing import Any

from corefweave.corpora.loading import copy_protocol
from corefweave.formats.records import read_lines
from corefweave.storage.files import (
    FORMAT_VERSION,
    check_version,
    digest,
    read_json,
    replacing,
    rounded,
)
from corefweave.workflow.context import COST, REPORT
from corefweave.workflow.experiments.grid import FOLDER, Grid, Trial
from corefweave.workflow.experiments.settings import held_out_of
from corefweave.workflow.graph import folder_of, stage_of
from corefweave.workflow.manifest import stage_code

RECORD = FOLDER / "trials.jsonl"

# Records from before trials kept a digest of their code.
UNRECORDED_CODE = "2017247 or earlier"

Record = dict[str, Any]


def update_record(grid: Grid, finished: list[Trial]) -> list[Record]:
    """Add or replace the `finished` trials. Gives all that were run with the grid's settings, each
    with `current_code`: whether its stages' code is still what it was."""
    stored = list(map(json.loads, filter(None, read_lines(RECORD)))) if RECORD.exists() else []
    for record in stored:
        check_version(record["format_version"], RECORD)
    fresh = [_record(grid, trial) for trial in finished]
    records = {(record["name"], record["recipe"]): record for record in stored + fresh}
    with replacing(RECORD) as scratch:
        lines = [json.dumps(records[key], separators=(",", ":")) for key in sorted(records)]
        scratch.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    found = ((trial, records.get((name, trial.recipe))) for name, trial in grid.trials.items())
    return [
        {"code": UNRECORDED_CODE, **r, "current_code": r.get("code") == _code(grid, trial)}
        for trial, r in found
        if r
    ]


def _code(grid: Grid, trial: Trial) -> str:
    """Of all the stages that the trial rests on, as their manifests have it."""
    jobs = grid.jobs(trial.experiment, trial.stage)
    return digest(sorted({stage_code(stage_of(part), config) for config, part in jobs}))


def _record(grid: Grid, trial: Trial) -> Record:
    labels, config, stage, recipe = trial
    scored = config if stage == "tuning" else held_out_of(config)
    protocol = {
        "mentions": "gold",
        "singletons": "keep",
        "subtopics": scored.subtopics.protocol(),
        **config.candidates.protocol(),
        **copy_protocol(scored.corpus.name, config.data_dir),
    }
    record = {"format_version": FORMAT_VERSION, "name": labels.name, "recipe": recipe}
    record["code"] = _code(grid, trial)
    jobs = list(grid.jobs(config, stage))
    if stage == "held_out":
        protocol |= {"candidates": "same head lemma", "oracle": False}
    else:
        protocol["comparable"] &= copy_protocol(config.corpus.name, config.data_dir)["comparable"]
        if "resolver" not in grid.owner(config.home("resolver")).reuse:
            record["train_seconds"] = read_json(folder_of("resolver", config) / COST)["seconds"]
        if config.resolver.tree and (path := folder_of("parser", config) / REPORT).exists():
            record["parser"] = {**read_json(path), "adversarial": config.parser.adversarial_weight}
    protocol["comparable"] &= not labels.sample

    timed = ("pair_scores", "tuning") if stage == "tuning" else (stage,)
    costs = [folder_of(part, builder) / COST for builder, part in jobs if stage_of(part) in timed]
    seconds = sum(read_json(path)["seconds"] for path in costs)
    report = read_json(folder_of(stage, config) / REPORT)
    return rounded(
        {**record, **labels._asdict(), "protocol": protocol, "seconds": seconds, **report}
    )
