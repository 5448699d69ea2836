"""dvc.yaml, from the stages' declarations: `python -m corefweave.workflow.dvc_file` writes it."""

from pathlib import Path

from corefweave.workflow.graph import STAGES, inputs_of, stages_for, with_inputs

HEADER = """\
# Written by `python -m corefweave.workflow.dvc_file`, from the declarations in workflow/stages/.
# The same pipeline as the Snakefile's: both call `corefweave stage`, which returns at once when
# its folder's manifest is current. `persist` keeps DVC from deleting the folder first. A stage is
# `always_changed` where it must look at files that DVC does not watch. Its params include the
# keys that decide whether it is needed at all.
vars:
  - config.yaml:preset

stages:
"""
RESULTS = "results/${preset}"


def dvc_text() -> str:
    names, lines = stages_for("collection", "document", "news"), []
    for name in names:
        inputs = [f"{RESULTS}/{other}" for other in inputs_of(name)]
        lines += _entry(name, ["src/corefweave", "workflow/presets", *inputs])
        lines.append(f"    params: [config.yaml: [{', '.join(_params(name, names))}]]")
        lines.append(f'    outs: ["{RESULTS}/{name}": {{persist: true}}]')
        lines += ["    always_changed: true"] * STAGES[name].reads_outside
    lines += [
        *_entry("metrics", [f"{RESULTS}/{name}" for name in names]),
        f'    outs: ["{RESULTS}/report"]',
        f'    metrics: ["{RESULTS}/metrics.json": {{cache: false}}]',
        f'    plots: ["{RESULTS}/plots": {{x: step, y: loss}}]',
        "    always_changed: true",
    ]
    return HEADER + "".join(f"{line}\n" for line in lines)


def _entry(name: str, deps: list[str]) -> list[str]:
    head = [f"  {name}:", f"    cmd: corefweave stage {name}", "    deps:"]
    return [*head, *(f"      - {path}" for path in deps)]


def _params(name: str, names: list[str]) -> dict[str, None]:
    deciding = [
        "resolver" if setting == "uses_parser" else setting.partition(".")[0]
        for stage in map(STAGES.__getitem__, names)
        for optional, setting in stage.only_if.items()
        if name in (stage.name, *with_inputs([optional]))
    ]
    origin = ["data_dir"] * STAGES[name].reads_outside
    return dict.fromkeys(["preset", "scopes", "reuse", *origin, *STAGES[name].sections, *deciding])


if __name__ == "__main__":
    Path("dvc.yaml").write_text(dvc_text(), encoding="utf-8")
