"""The files from outside the workflow that a stage reads: corpora, models and a user's input."""

from pathlib import Path

from corefweave.config import Config, CorpusSettings
from corefweave.corpora.loading import local_files
from corefweave.model.shipped import find_model
from corefweave.workflow.graph import STAGES
from corefweave.workflow.reuse import packaged_files


def corpus_files(name: str, config: Config) -> dict[str, list[Path]]:
    """For each corpus that the stage reads, those of its files that need no download."""
    if name not in ("corpus", "treebank", "document_corpus", "document_treebank", "held_out"):
        return {}
    settings = getattr(config, name)
    if name == "held_out":
        name, settings = "corpus", settings.corpus
    if isinstance(settings, CorpusSettings) and settings.path:
        return {settings.name: [settings.path]}
    corpora = [settings.name] if isinstance(settings, CorpusSettings) else settings.names
    return {corpus: local_files(corpus, name, config.data_dir) or [] for corpus in corpora}


def outside_files(name: str, config: Config) -> list[Path]:
    paths = [path for own in corpus_files(name, config).values() for path in own]
    for section, model in config.pretrained_models().items():
        if section in STAGES[name].settings and Path(model).is_dir():
            paths.append(Path(model))
    if name in config.reuse:
        paths += packaged_files(name)
    if name == "input_documents":
        paths += config.resolve.inputs
    if "resolve" in STAGES[name].settings:
        paths.append(find_model(config.resolve.model))
    return [file for path in paths for file in (path, *sorted(path.rglob("*"))) if file.is_file()]
