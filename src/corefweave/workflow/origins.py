"""The files from outside the workflow that a stage reads: corpora, models and a user's input."""

from pathlib import Path

from corefweave.config import Config, CorpusList, CorpusSettings, HeldOut, TreebankSettings
from corefweave.corpora.loading import local_files
from corefweave.model.description import read_description
from corefweave.model.shipped import DEFAULTS, NEWS, find_model
from corefweave.workflow.graph import STAGES
from corefweave.workflow.reuse import packaged_files, story_resolver_start


def corpus_files(name: str, config: Config) -> dict[str, list[Path]]:
    """For each corpus that the stage reads, those of its files that need no download."""
    role = STAGES[name].settings.partition(" ")[0]
    settings = getattr(config, role, None)
    if isinstance(settings, CorpusList):
        return {name: local_files(name, "corpus", config.data_dir) or [] for name in settings.names}
    if not STAGES[name].reads_outside:
        return {}
    if isinstance(settings, HeldOut):
        role, settings = "corpus", settings.corpus
    match settings:
        case CorpusSettings(name=corpus, path=Path() as path):
            return {corpus: [path]}
        case CorpusSettings(name=corpus):
            corpora = [corpus]
        case TreebankSettings(names=corpora):
            pass
        case _:
            corpora = []
    return {corpus: local_files(corpus, role, config.data_dir) or [] for corpus in corpora}


def pretrained_models(name: str, config: Config) -> dict[str, str]:
    """Those that the stage reads, by the section that names them."""
    sections = STAGES[name].sections
    if "resolve" in sections:
        return read_description(find_model(config.resolve.model, config.resolve.lang)).encoder_names
    return {key: model for key, model in config.pretrained_models().items() if key in sections}


def outside_files(name: str, config: Config) -> list[Path]:
    paths = [path for files in corpus_files(name, config).values() for path in files]
    if name in config.reuse:
        paths += packaged_files(name)
    if "train_rankers" in STAGES[name].sections and not config.train_rankers:
        paths += sorted(NEWS.glob("ranker-*"))
    if "train_names" in STAGES[name].sections and not config.train_names:
        paths += NEWS / "names.json", NEWS / "gazetteer.parquet"
    if name == "story_resolver" and (start := story_resolver_start(config)):
        paths.append(start)
    if name == "yardstick" and not config.yardstick.trained:
        paths += DEFAULTS.values()
    if name == "input_documents":
        paths += config.resolve.inputs
    if "resolve" in STAGES[name].sections:
        paths.append(find_model(config.resolve.model, config.resolve.lang))
    return [file for path in paths for file in (path, *sorted(path.rglob("*"))) if file.is_file()]
