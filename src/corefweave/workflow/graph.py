"""The stages, as `workflow/stages/` declares them, and how they rest on each other.

Declarations are read from the source without importing it, so that the Snakefile, and a stage that
is current, never wait for torch.
"""

import ast
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal, TypeVar

from corefweave.config import Config

Function = TypeVar("Function", bound=Callable[..., None])


@dataclass(frozen=True)
class Stage:
    """A decorator, whose arguments must be literals. One function can serve several stages."""

    name: str = ""  # by default, the function's
    inputs: str = ""  # other stages; the first has its documents
    settings: str = ""  # config keys; with `shards` among them, the stage fans out
    only_if: Mapping[str, str] = field(default_factory=dict)  # an input, and the setting it needs
    ends: Literal["collection", "document", "news", "resolve", "experiments"] | None = (
        None  # as its last
    )
    arguments: Mapping[str, Any] = field(default_factory=dict)  # for the function
    reads_corpora: bool = False  # as well as its inputs; one with no inputs always does
    light: bool = False  # a job of seconds, on one thread
    gpu: int = 1
    mem_mb: int = 4000
    minutes: int = 30
    # These come from the function.
    module: str = ""
    function: str = ""
    summary: str = ""

    def __call__(self, function: Function) -> Function:
        return function

    @property
    def sections(self) -> list[str]:
        return self.settings.split()

    @property
    def reads_outside(self) -> bool:
        return self.reads_corpora or not self.inputs

    @property
    def resources(self) -> dict[str, int]:
        if self.light:
            return {"threads": 1, "gpu": 0, "mem_mb": 2000, "minutes": 10}
        return {"threads": 8, "gpu": self.gpu, "mem_mb": self.mem_mb, "minutes": self.minutes}


def _declared() -> dict[str, Stage]:
    stages = {}
    for path in sorted(Path(__file__).with_name("stages").glob("*.py")):
        functions = (n for n in ast.parse(path.read_bytes()).body if isinstance(n, ast.FunctionDef))
        for function, call in ((f, call) for f in functions for call in f.decorator_list):
            if isinstance(call, ast.Call) and ast.unparse(call.func) == "Stage":
                name = ast.literal_eval(call.args[0]) if call.args else function.name
                assert name not in stages, f"the stage {name} is declared twice"
                stages[name] = Stage(
                    name,
                    module=f"workflow.stages.{path.stem}",
                    function=function.name,
                    summary=(ast.get_docstring(function) or "").partition("\n")[0],
                    **{str(word.arg): ast.literal_eval(word.value) for word in call.keywords},
                )
    return stages


STAGES = _declared()


def is_copied(name: str, config: Config) -> bool:
    """Whether reused weights are all that the stage gives. The scorer gives its scores too."""
    return name in config.reuse and name != "scorer"


def inputs_of(name: str, config: Config | None = None) -> list[str]:
    """The stage's inputs, less any that the config has no use for."""
    inputs, needs = STAGES[name].inputs.split(), STAGES[name].only_if
    if config is None:
        return inputs
    used = [other for other in inputs if other not in needs or attrgetter(needs[other])(config)]
    return [] if is_copied(name, config) else used


def with_inputs(names: Iterable[str], config: Config | None = None) -> list[str]:
    """The stages and all that they rest on, in an order that can be built."""
    order: dict[str, None] = {}

    def visit(name: str) -> None:
        if name not in order:
            for other in inputs_of(name, config):
                visit(other)
            order[name] = None

    for name in names:
        visit(name)
    return list(order)


def stages_for(*targets: str, config: Config | None = None) -> list[str]:
    last = (stage.name for target in targets for stage in STAGES.values() if stage.ends == target)
    return with_inputs(last, config)


def training_stages(config: Config) -> list[str]:
    """Those that the preset's scopes need."""
    return stages_for(*config.scopes, config=config)


def parts(name: str, config: Config) -> list[str]:
    """A stage's jobs, named as their folders are: `parser`, or `trees/1-of-2` and so on."""
    if "shards" not in STAGES[name].sections:
        return [name]
    return [f"{name}/{shard + 1}-of-{config.shards}" for shard in range(config.shards)]


def stage_of(part: str) -> str:
    return part.partition("/")[0]


def folder_of(part: str, config: Config) -> Path:
    return config.home(stage_of(part)) / part


def input_parts(name: str, config: Config) -> list[str]:
    return [part for other in inputs_of(name, config) for part in parts(other, config)]


def results_folder(config: Config) -> Path:
    return config.home("metrics")
