"""The documents that the story linkers are trained and tuned on."""

from corefweave.components.story.training_blocks import in_long_stories
from corefweave.components.subtopics.grouping import number_in_order
from corefweave.documents import Document
from corefweave.workflow.context import StageContext
from corefweave.workflow.corpus_lists import by_corpus, read_corpora, write_corpora
from corefweave.workflow.graph import Stage

DEV_EVERY = 3  # chains


@Stage("story_corpus", settings="story_corpora stories", light=True)
def story_corpus(context: StageContext) -> None:
    """Gather the story linkers' train and dev documents."""
    documents = (
        d for d in read_corpora(context, context.config.story_corpora.names) if d.split != "test"
    )
    kept = []
    for corpus in by_corpus(map(_without_catch_all, documents)).values():
        is_labelled = any(document.mentions for document in corpus)
        kept += (
            _with_train_split(corpus)
            if is_labelled
            else in_long_stories(corpus, context.config.stories)
        )
    write_corpora(context, kept)


def _with_train_split(corpus: list[Document]) -> list[Document]:
    """WEC comes without its train split, so most chains of its dev split teach."""
    if getattr(corpus[0], "corpus", "") != "wec":
        return corpus
    firsts = [min(str(m.chain) for m in document.mentions or ()) for document in corpus]
    return [
        document.model_copy(update={"split": "train" if number % DEV_EVERY else "dev"})
        for document, number in zip(corpus, number_in_order(firsts), strict=True)
    ]


def _without_catch_all(document: Document) -> Document:
    """GVC's chain 0 holds whatever its annotators could not place, so it teaches nothing."""
    if getattr(document, "corpus", "") != "gvc":
        return document
    kept = [m for m in document.mentions or () if not str(m.chain).endswith("/0")]
    return document.model_copy(update={"mentions": tuple(kept)})
