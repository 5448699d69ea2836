"""Paraphrased copies of the training documents, as in Appendix G of Chen et al. 2025."""

from corefweave.corpora.loading import load
from corefweave.discourse.paraphrasing import Paraphraser, paraphrased
from corefweave.formats.jsonl import write_documents
from corefweave.workflow.context import StageContext
from corefweave.workflow.graph import Stage


@Stage(settings="corpus paraphrases seed", minutes=240)
def paraphrases(context: StageContext) -> None:
    """Reword the labelled sentences of the training documents, keeping their mentions."""
    config, settings = context.config, context.config.paraphrases
    documents = load(config.corpus.name, "corpus", config.data_dir, config.corpus.path)
    train = [document for document in documents if document.split == "train"]
    reword = Paraphraser(settings, config.seed)
    copies = list(paraphrased(train[:: settings.every], reword, settings.copies))
    write_documents(context.output / "documents.jsonl", copies)
    sentences = sum(len(copy.sentences or ()) for copy in copies)
    context.report({"documents": len(copies), "sentences": sentences})
