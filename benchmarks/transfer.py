"""CoNLL F1 on the dev splits of corpora that the model never saw, beside the lemma baseline."""

from common import conll, options, show, split_of

from corefweave import load
from corefweave.crossdoc.heuristics import same_lemma_chains
from corefweave.naming import name_chains, with_chains
from corefweave.subtopics import cluster_documents
from corefweave.text.collection import Collection

if __name__ == "__main__":
    arguments = options(__doc__).parse_args()
    models = {effort: load(arguments.model, effort=effort) for effort in arguments.effort}
    distance = models[arguments.effort[0]]._saved.description.settings.subtopics.distance
    for corpus in ("gvc", "wec"):
        gold = split_of(corpus, "dev", arguments.data_dir)
        collection = Collection(gold)
        chains = same_lemma_chains(collection, cluster_documents(collection, distance))
        by_lemma = with_chains(collection, name_chains(collection, chains))
        show(f"{corpus}, same lemma", conll(gold, list(by_lemma.values())))
        for effort, model in models.items():
            show(f"{corpus}, {effort}", conll(gold, model.resolve(gold).documents))
