"""Training the head rankers of the model for news. The large one teaches the small one."""

import shutil

from corefweave.components.within.head_ranker.opening import open_reader
from corefweave.components.within.head_ranker.torch_reader import load_ranker
from corefweave.components.within.head_ranker.training.annotations import make_examples
from corefweave.components.within.head_ranker.training.examples import Example
from corefweave.components.within.head_ranker.training.fitting import train_head_ranker
from corefweave.components.within.head_ranker.training.name_teacher import NameTeacher
from corefweave.components.within.head_ranker.training.teaching import Teacher, teach_head_ranker
from corefweave.components.within.head_ranker.training.verdicts import (
    portions,
    read_verdicts,
    write_verdicts,
)
from corefweave.documents import Document
from corefweave.formats.jsonl import write_documents
from corefweave.nn.training import Run
from corefweave.nn.weights import save_weights
from corefweave.storage.progress import progress
from corefweave.text.collection import Collection
from corefweave.text.lang import ENGLISH
from corefweave.workflow.context import StageContext
from corefweave.workflow.corpus_lists import read_corpora, write_corpora
from corefweave.workflow.graph import Stage
from corefweave.workflow.ranker_files import ranker_files

LEAST_SHARED_WORDS = 20  # a sentence this long, in two texts, shows that one copies the other


@Stage("ranker_corpus", settings="ranker_corpora", light=True)
def ranker_corpus(context: StageContext) -> None:
    """Gather the rankers' training texts, less any that copies a held-out one."""
    settings = context.config.ranker_corpora
    documents = list(read_corpora(context, settings.names))
    held_out = {words for d in documents if d.split != "train" for words in _long_sentences(d)}
    kept = []
    for document in (d for d in documents if d.split == "train"):
        corpus, genre = getattr(document, "corpus", ""), getattr(document, "genre", None)
        is_free = genre is None or settings.genres is None or genre in settings.genres
        if is_free and held_out.isdisjoint(_long_sentences(document)):
            kinds = settings.labels.get(corpus)
            mentions = [m for m in document.mentions or () if kinds is None or m.kind in kinds]
            kept.append(document.model_copy(update={"mentions": tuple(mentions) or None}))
    write_corpora(context, kept)


def _long_sentences(document: Document) -> set[tuple[str, ...]]:
    return {s.words for s in Collection([document]).sentences if len(s.words) >= LEAST_SHARED_WORDS}


@Stage(inputs="ranker_corpus", settings="name_teacher", minutes=60)
def named_corpus(context: StageContext) -> None:
    """Have a pretrained tagger mark the names of the texts whose labels leave some out."""
    documents, teacher = context.documents(), context.config.name_teacher
    chosen = [d for d in documents if getattr(d, "corpus", "") in teacher.corpora]
    named = (
        {d.id: d for d in NameTeacher(teacher.model).with_names(chosen)} if teacher.model else {}
    )
    write_documents(context.output / "documents.jsonl", [named.get(d.id, d) for d in documents])
    context.report({"names": sum(len(getattr(d, "names", ())) for d in named.values())})


@Stage(
    inputs="named_corpus",
    settings="accurate_ranker ranker_corpora seed",
    mem_mb=12000,
    minutes=240,
)
def accurate_ranker(context: StageContext) -> None:
    """Fine-tune the large encoder to find mentions and rank antecedents, on the labels."""
    settings, run = context.config.accurate_ranker, Run(context.config.seed, context.scratch)
    ranker = train_head_ranker(_examples(context), ENGLISH, settings, run, name="ranker-accurate")
    save_weights(ranker, context.output / "ranker-accurate.safetensors", in_bytes=True)


@Stage(
    inputs="named_corpus accurate_ranker",
    settings="accurate_ranker int8 int8_on_first_use shards",
    mem_mb=8000,
    minutes=60,
)
def verdicts(context: StageContext) -> None:
    """Have the large ranker read every training text, labelled or not."""
    reader, _ = open_reader(ranker_files(context, "accurate"), "accurate")
    mine = context.share(portions(make_examples(Collection(context.documents()), [])))
    for name, texts in progress(mine, "Asking the teacher"):
        if not (context.scratch / name).exists():  # so that a run resumes
            write_verdicts(reader, texts, context.scratch / name)
    for path in context.scratch.glob("*.safetensors"):
        shutil.move(path, context.output)


@Stage(
    inputs="named_corpus accurate_ranker verdicts",
    settings="fast_ranker accurate_ranker ranker_corpora seed",
    only_if={
        "accurate_ranker": "fast_ranker.taught_epochs",
        "verdicts": "fast_ranker.taught_epochs",
    },
    mem_mb=12000,
    minutes=360,
)
def fast_ranker(context: StageContext) -> None:
    """Fine-tune the small encoder on the labels, and on all that the large ranker says."""
    config, run = context.config, Run(context.config.seed, context.scratch)
    settings, examples = config.fast_ranker, _examples(context)
    ranker = train_head_ranker(examples, ENGLISH, settings, run, name="ranker-fast")
    if context.reads("verdicts"):
        large = load_ranker(context.input("accurate_ranker"), "accurate", config.accurate_ranker)
        teacher = Teacher(read_verdicts(context.inputs("verdicts")), large.pairs)
        settings = settings.model_copy(update={"epochs": settings.taught_epochs})
        teach_head_ranker(ranker, teacher, examples, ENGLISH, settings, run)
    save_weights(ranker, context.output / "ranker-fast.safetensors", in_bytes=True)


def _examples(context: StageContext) -> list[Example]:
    return make_examples(Collection(context.documents()), context.config.ranker_corpora.conventions)
