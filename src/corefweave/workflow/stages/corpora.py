"""Reading corpora and treebanks, grouping their documents, and encoding them."""

from itertools import pairwise

from corefweave.components.subtopics.grouping import (
    cut_into_blocks,
    group_documents,
    share_of_links_kept,
)
from corefweave.config import CorpusSettings, EncoderSettings, TreebankSettings
from corefweave.corpora.loading import count, load
from corefweave.documents import KINDS, SPLITS, Document
from corefweave.encoders.vectors import Vectors
from corefweave.errors import CorefweaveError
from corefweave.formats.jsonl import write_documents
from corefweave.storage.tables import BLOCKS, SUBTOPICS, write_table
from corefweave.text.collection import Collection, Sentence
from corefweave.text.lang import Language
from corefweave.workflow.context import StageContext
from corefweave.workflow.graph import Stage


@Stage(
    inputs="paraphrases",
    settings="corpus",
    only_if={"paraphrases": "paraphrases.generator"},
    reads_corpora=True,
    light=True,
)
@Stage("document_corpus", settings="document_corpus", light=True)
def corpus(context: StageContext) -> None:
    """Download or find the labelled corpus, check it, and write it as documents."""
    settings = context.section(CorpusSettings)
    documents = load(settings.name, context.part, context.config.data_dir, settings.path)
    if context.reads("paraphrases"):
        documents += context.documents()
    write_documents(context.output / "documents.jsonl", documents)
    counts = {split: count([d for d in documents if d.split == split]) for split in SPLITS}
    context.report({split: {k: n for k, n in counts[split].items() if n} for split in SPLITS})


@Stage(settings="treebank", light=True)
@Stage(
    "document_treebank",
    settings="document_treebank language",
    arguments={"mark_sentences": True},
    light=True,
)
def treebank(context: StageContext, mark_sentences: bool = False) -> None:
    """Download or find the discourse treebanks, and keep the genres that may be trained on."""
    kept = documents = _load_treebanks(context, context.section(TreebankSettings))
    if mark_sentences:
        marked = (_with_sentences(document, context.language) for document in documents)
        kept = [document for document in marked if not _cut_sentences(document, context.language)]
        left_out = len(documents) - len(kept)
        context.report({"trees": len(kept), "left_out_for_an_overlong_edu": left_out})
    write_documents(context.output / "documents.jsonl", kept)


def _load_treebanks(context: StageContext, settings: TreebankSettings) -> list[Document]:
    documents = [
        document.model_copy(update={"treebank": name})
        for name in settings.names
        for document in load(name, context.part, context.config.data_dir)
    ]
    known = {getattr(document, "genre", "") for document in documents}
    genres = known if settings.genres is None else set(settings.genres)
    if not genres or genres - known:
        raise CorefweaveError(
            f"{context.part}.genres must be some of {', '.join(sorted(known))}, "
            f"not {settings.genres}."
        )
    return [d for d in documents if d.split != "train" or getattr(d, "genre", "") in genres]


def _with_sentences(document: Document, rules: Language) -> Document:
    """A sentence must begin an EDU, so a predicted boundary inside a gold EDU is dropped, and a
    sentence too long to be read whole is cut at its EDUs."""
    edus = set(getattr(document, "edus", ()))

    def starting_at(starts: set[int]) -> Document:
        spans = tuple(pairwise([*sorted(starts), len(document.text)]))
        return document.model_copy(update={"sentences": spans})

    starts = edus & {sentence.offsets[0] for sentence in Collection([document], rules).sentences}
    for sentence in _cut_sentences(starting_at(starts), rules):
        starts |= edus.intersection(sentence.offsets)
    return starting_at(starts)


def _cut_sentences(document: Document, rules: Language) -> list[Sentence]:
    """Those that break off inside an EDU."""
    sentences, edus = Collection([document], rules).sentences, getattr(document, "edus", ())
    return [one for one, following in pairwise(sentences) if following.offsets[0] not in edus]


@Stage(inputs="corpus", settings="subtopics seed", light=True)
def subtopics(context: StageContext) -> None:
    """Group each split's documents into subtopics, and say how many gold links that keeps."""
    documents = context.documents()
    subtopic_of: dict[str, int] = {}
    report = {}
    for split in (name for name in SPLITS if any(d.split == name for d in documents)):
        collection = Collection(document for document in documents if document.split == split)
        subtopics = group_documents(collection, context.config.subtopics, context.config.seed)
        start = max(subtopic_of.values(), default=-1) + 1
        subtopic_of |= {
            d.id: start + s for d, s in zip(collection.documents, subtopics, strict=True)
        }
        kept = {kind: share_of_links_kept(collection, subtopics, kind) for kind in KINDS}
        report[split] = {"subtopics": len(set(subtopics)), "links_kept": kept}
    write_table(context.output / "subtopics.parquet", list(subtopic_of.items()), SUBTOPICS)

    collection = Collection(document for document in documents if document.split != "test")
    subtopics = [subtopic_of[document.id] for document in collection.documents]
    blocks = cut_into_blocks(collection, subtopics, context.config.subtopics)
    write_table(context.output / "blocks.parquet", list(blocks), BLOCKS)
    context.report(report)


@Stage("fast_vectors", inputs="corpus", settings="fast_encoder shards")
@Stage("vectors", inputs="corpus", settings="discourse_encoder shards", minutes=60)
@Stage(
    "document_vectors",
    inputs="document_corpus",
    settings="document_encoder language shards",
    mem_mb=6000,  # for the export to int8
    minutes=120,
)
@Stage("treebank_vectors", inputs="treebank", settings="discourse_encoder shards")
@Stage(
    "document_treebank_vectors",
    inputs="document_treebank",
    settings="document_encoder language shards",
    mem_mb=6000,
    minutes=60,
)
@Stage(
    "held_out_vectors",
    inputs="held_out",
    settings="fast_encoder discourse_encoder",
    mem_mb=8000,
    minutes=240,
)
def encode(context: StageContext) -> None:
    """Encode the input's sentences with an encoder's frozen layers."""
    with_test = not context.source.endswith("corpus")  # a corpus's is encoded as it is scored
    documents = [d for d in context.documents() if with_test or d.split != "test"]
    collection = Collection(context.share(documents), context.language)
    for encoder in context.sections(EncoderSettings):
        Vectors(collection, encoder, context.scratch)
    context.keep_vectors()
