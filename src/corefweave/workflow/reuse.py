"""Taking a stage's weights from the packaged model `bridged`, in place of training them."""

import shutil
from pathlib import Path

from corefweave.config import EFFORTS, Config, ModelSettings
from corefweave.errors import CorefweaveError
from corefweave.model.description import read_description
from corefweave.model.shipped import BRIDGED
from corefweave.workflow.configuring import load_config
from corefweave.workflow.graph import STAGES, with_inputs

PACKAGED_PRESET = "ecbplus"
FREE_SECTIONS = {"corpus", "subtopics", "seed", "shards"}  # these may differ from that preset's
PATTERNS = {"parser": ["parser.*", "segmenter.*"], "model": ["*.*"]}


def packaged_files(stage: str) -> list[Path]:
    patterns = PATTERNS.get(stage, [f"{stage}*.safetensors"])
    return sorted(path for pattern in patterns for path in BRIDGED.glob(pattern))


def copy_packaged(stage: str, folder: Path) -> None:
    """Weights of the right shape may still mean something else to today's code and encoders, so
    their model must first give its known answer."""
    from corefweave.model.known_answer import check_known_answer  # slow to import
    from corefweave.model.pipeline import Pipeline

    for effort in EFFORTS[:1] if stage in ("detector", "joiner") else EFFORTS:
        check_known_answer(Pipeline(BRIDGED, read_description(BRIDGED), effort))
    for path in packaged_files(stage):
        shutil.copyfile(path, folder / path.name)


def story_resolver_start(config: Config) -> Path | None:
    """The packaged resolver's weights, if they are wanted and fit the encoder and its adapters."""
    if not config.story_resolver.from_bridged:
        return None
    packaged = ModelSettings.model_validate(read_description(BRIDGED).settings)
    theirs = packaged.discourse_encoder.name, packaged.resolver.adapter_rank
    ours = config.accurate_ranker.encoder, config.story_resolver.adapter_rank
    return BRIDGED / "resolver.safetensors" if ours == theirs else None


def check_reusable(stage: str, config: Config) -> None:
    stored = ModelSettings.model_validate(read_description(BRIDGED).settings)
    packaged = load_config({"preset": PACKAGED_PRESET}).model_copy(update=dict(stored))
    sections = {key for name in with_inputs([stage], packaged) for key in STAGES[name].sections}
    for section in sorted(sections - FREE_SECTIONS):
        if getattr(config, section) != getattr(packaged, section):
            raise CorefweaveError(
                f"The packaged {stage} was trained with other settings for {section}. "
                f"Leave those as they are, or take {stage} out of 'reuse'."
            )
    if stage == "scorer" and config.corpus.name != "ecbplus":
        raise CorefweaveError("The packaged scorer has its folds on ECB+: take it out of 'reuse'.")
