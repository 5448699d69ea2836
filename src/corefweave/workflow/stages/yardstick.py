"""Scoring a model on every set by which real text is judged."""

from functools import cache
from typing import Any

from corefweave.components.state import State
from corefweave.config import Effort
from corefweave.corpora.loading import copy_protocol, load
from corefweave.documents import Document
from corefweave.model.description import read_description
from corefweave.model.pipeline import Pipeline
from corefweave.model.shipped import NEWS, shipped_model
from corefweave.results.naming import each_with_chains, name_chains
from corefweave.scoring.yardstick import MEASURES
from corefweave.storage.files import cache_folder
from corefweave.workflow.context import StageContext
from corefweave.workflow.graph import Stage


@Stage(
    "yardstick",
    inputs="news_model",
    settings="yardstick",
    only_if={"news_model": "yardstick.trained"},
    ends="news",
    reads_corpora=True,
    mem_mb=8000,
    minutes=120,
)
def yardstick(context: StageContext) -> None:
    """Resolve each set as `corefweave resolve` does, with the new model or the packaged one."""
    settings, data_dir = context.config.yardstick, context.config.data_dir
    folder = context.input("news_model") if settings.trained else NEWS

    @cache
    def gold(corpus: str, split: str) -> list[Document]:
        return [d for d in load(corpus, "corpus", data_dir) if d.split == split]

    def scores(effort: Effort, names: list[str]) -> dict[str, Any]:
        @cache
        def pipeline(language: str) -> Pipeline:
            """Only the English model is trained with this stage."""
            source = folder if language == "en" else shipped_model(language)
            return Pipeline(source, read_description(source), effort, "collection")

        @cache
        def resolved(corpus: str, split: str, from_raw_text: bool, language: str) -> list[Document]:
            model = pipeline(language)
            documents = [_bare(document, from_raw_text) for document in gold(corpus, split)]
            state = State.start(documents, model.language).screened()
            runtime = model.runtime(
                [context.scratch, cache_folder() / "vectors"], context.scratch, None
            )
            state = model.run(state, runtime)
            chains = name_chains(state.collection, state.chains().tolist())
            order, types = range(len(documents)), state.mention_attributes.get("chain_type")
            return list(each_with_chains(state.collection, order, chains, (), types))

        return {
            name: measure.score(gold(*measure[:2]), resolved(*measure[:3], measure.language))
            | {"protocol": measure.protocol, **copy_protocol(measure.corpus, data_dir)}
            for name in names
            if (measure := MEASURES[name]).corpus in settings.names
        }

    report = {"fast": scores("fast", list(MEASURES))}
    report["accurate"] = scores("accurate", [n for n in MEASURES if n not in settings.only_fast])
    context.report(report | {"model": "trained here" if settings.trained else "packaged"})


def _bare(document: Document, from_raw_text: bool) -> Document:
    """With nothing that a user's file would lack."""
    kept = document.model_dump(include={"id", "text", "date"})
    if from_raw_text:
        return Document(**kept)
    mentions = [m.model_dump(include={"start", "end", "kind"}) for m in document.mentions or ()]
    return Document.model_validate(kept | {"mentions": mentions, "sentences": document.sentences})
