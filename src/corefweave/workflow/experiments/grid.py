"""From workflow/experiments.yaml to configs, each stage of which is built only once."""

import fnmatch
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, get_args

from corefweave.config import Config, HeldOut, Reusable
from corefweave.errors import CorefweaveError
from corefweave.storage.progress import log
from corefweave.workflow.configuring import load_config, merge, pipeline_folder
from corefweave.workflow.experiments.settings import Experiment, Group, read_grid
from corefweave.workflow.graph import inputs_of, parts, stage_of, stages_for, with_inputs
from corefweave.workflow.manifest import lineages
from corefweave.workflow.origins import corpus_files
from corefweave.workflow.reuse import PACKAGED_PRESET

FOLDER = Path("results", "experiments")
TRAINING = stages_for("collection")
EVERY_STAGE = stages_for("collection", "experiments")


class Labels(NamedTuple):
    variant: str
    train: str
    test: str
    split: str
    sample: int | None
    seed: int | None
    swapped: bool

    @property
    def model(self) -> str:
        return f"{self.train}-{self.variant}-{self.seed}" if self.train else self.variant

    @property
    def name(self) -> str:
        sample = "-sample" if self.sample else ""
        return f"{self.model}-on-{self.test}-{self.split}{sample}"


class Trial(NamedTuple):
    labels: Labels
    experiment: Experiment
    stage: str  # the one that reports its scores
    recipe: str  # a digest of the settings that they depend on


class Grid:
    """`overrides` are the user's, and apply to every experiment."""

    def __init__(self, overrides: Mapping[str, Any]) -> None:
        self._overrides, self.settings = overrides, load_config(overrides).experiments
        self._file = read_grid(
            self.settings.grid or pipeline_folder() / "workflow/experiments.yaml"
        )
        self.reference = self._file.reference
        self.experiments: dict[str, Experiment] = {}  # by their folder under results/
        self.trials: dict[str, Trial] = {}
        self._homes: dict[str, Path] = {}  # by what a stage is made of
        self._keys: dict[str, dict[str, str]] = {}

        presets = dict.fromkeys(group.train for group in self._file.groups)
        for preset in presets:  # first, so that a preset's own run shares its stages with the grid
            self._add(preset, self._config(preset), {}, alone=True)
        for group in self._file.groups:
            variants = [*group.trained, *group.swapped]
            for variant, seed, test in product(variants, range(group.seeds), group.tests):
                self._add_trial(group, variant, seed, test)

    @cached_property
    def runnable(self) -> list[Trial]:
        """Those that `experiments.only` names, but for any whose corpus has no local copy."""
        patterns = self.settings.only or ["*"]
        for pattern in (given for given in patterns if not fnmatch.filter(self.trials, given)):
            raise CorefweaveError(
                f"No trial matches {pattern!r}. Their names are like {next(iter(self.trials))}."
            )
        names = dict.fromkeys(
            n for pattern in patterns for n in fnmatch.filter(self.trials, pattern)
        )
        missing = {name: _missing_files(self.trials[name]) for name in names}
        for path in sorted({paths[0] for paths in missing.values() if paths}):
            log.warning("There is no %s, so the trials that need it are left out.", path)
        return [self.trials[name] for name in names if not missing[name]]

    def jobs(self, experiment: Experiment, stage: str) -> Iterator[tuple[Experiment, str]]:
        """The stage's jobs after all that they rest on, each with the experiment that builds it."""
        owner = self.owner(experiment.home(stage))
        earlier = {
            (builder.home(stage_of(part)), part): builder
            for other in inputs_of(stage, owner)
            for builder, part in self.jobs(owner, other)
        }
        yield from ((builder, part) for (_, part), builder in earlier.items())
        yield from ((owner, part) for part in parts(stage, owner))

    def owner(self, home: Path) -> Experiment:
        return self.experiments[home.relative_to("results").as_posix()]

    def _config(self, preset: str, changes: Mapping[str, Any] | None = None) -> Config:
        return load_config(merge({**self._overrides, "preset": preset}, changes or {}))

    def _add_trial(self, group: Group, variant: str, seed: int, test: str) -> None:
        swapped = variant in group.swapped and bool(group.sample or not self.settings.retrain)
        model = self._add_model(group.train, variant, seed, swapped)
        source = self._config(test)
        sections = {key: getattr(source, key) for key in ("corpus", "subtopics", "seed")}
        held_out = HeldOut(**sections, split=group.split, sample=group.sample)
        labels = model.labels._replace(test=_label(test), split=group.split, sample=group.sample)
        if labels.name in self.trials:  # tuning has scored that dev split already
            return
        name = f"{FOLDER.name}/{labels.name}"
        config = model.experiment.model_copy(update={"held_out": held_out})
        keys = self._keys_of(model)
        self._add(name, config, {s: keys[s] for s in (*TRAINING, "tuning")})
        self.trials[labels.name] = self._trial(labels, name, "trial")
        baseline = labels._replace(variant="lemma", train="", seed=None, swapped=False)
        self.trials.setdefault(baseline.name, self._trial(baseline, name, "held_out"))

    def _add_model(self, train: str, variant: str, seed: int, swapped: bool) -> Trial:
        labels = Labels(variant, _label(train), _label(train), "dev", None, seed, swapped)
        name = f"{FOLDER.name}/{labels.model}"
        if name not in self.experiments:
            changes = merge(self._file.common, self._file.variants[variant])
            config, kept = self._config(train, changes), {}
            if seed:  # only the resolver's changes
                first = self._keys_of(self._add_model(train, variant, 0, swapped))
                kept = {s: first[s] for s in TRAINING if s not in ("resolver", "pair_scores")}
            if swapped:
                reference = self._keys_of(self._add_model(train, self.reference, seed, False))
                kept |= {stage: reference[stage] for stage in ("resolver", "tuning")}
            reuse = self._reusable(config)
            if seed:
                reuse = [stage for stage in reuse if stage != "resolver"]
            changes = {"seed": config.seed + seed, "reuse": reuse}
            self._add(name, config.model_copy(update=changes), kept)
        trial = self._trial(labels, name, "tuning")
        return trial if swapped else self.trials.setdefault(labels.name, trial)

    def _keys_of(self, model: Trial) -> dict[str, str]:
        return self._keys[f"{FOLDER.name}/{model.labels.model}"]

    def _trial(self, labels: Labels, name: str, stage: str) -> Trial:
        return Trial(labels, self.experiments[name], stage, self._keys[name][stage])

    def _reusable(self, config: Config) -> list[Reusable]:
        """What the preset reuses, and the stages that would make the packaged model's again."""
        if self.settings.retrain:
            return list(config.reuse)
        ours = lineages(EVERY_STAGE, config, {})
        packaged = lineages(EVERY_STAGE, load_config({"preset": PACKAGED_PRESET}), {})
        return [s for s in get_args(Reusable) if s in config.reuse or ours[s] == packaged[s]]

    def _add(
        self, name: str, config: Config, kept: Mapping[str, str], *, alone: bool = False
    ) -> None:
        keys, folder = lineages(EVERY_STAGE, config, kept), Path("results", name)
        stages = TRAINING if alone else keys  # a preset has no trials of its own
        first = {stage: self._homes.setdefault(keys[stage], folder) for stage in stages}
        homes = dict.fromkeys(first, folder) if alone else first
        self._keys[name] = keys
        self.experiments[name] = Experiment(**{**dict(config), "homes": homes})


def _missing_files(trial: Trial) -> list[Path]:
    """Those of its corpora that the local copies lack."""
    stages = with_inputs([trial.stage], trial.experiment)
    files = (paths for name in stages for paths in corpus_files(name, trial.experiment).values())
    return [path for paths in files for path in paths if not path.is_file()]


def _label(preset: str) -> str:
    return preset.removesuffix("-train")
