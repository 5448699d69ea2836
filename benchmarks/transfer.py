"""CoNLL F1 on the dev splits of corpora that the model never saw, beside the lemma baseline."""

from common import conll, options, show, split_of

from corefweave import resolve
from corefweave.api import SHIPPED_MODEL
from corefweave.crossdoc.heuristics import same_lemma_chains
from corefweave.crossdoc.system import System
from corefweave.subtopics import cluster_documents
from corefweave.text.collection import Collection

if __name__ == "__main__":
    arguments = options(__doc__)
    distance = System.load(arguments.model or SHIPPED_MODEL).settings.subtopics.distance
    for corpus in ("gvc", "wec"):
        gold = split_of(corpus, "dev", arguments.data_dir)
        collection = Collection(gold)
        chains = same_lemma_chains(collection, cluster_documents(collection, distance))
        show(f"{corpus}, same lemma", conll(gold, list(collection.with_chains(chains).values())))
        for effort in arguments.effort:
            show(
                f"{corpus}, {effort}",
                conll(gold, resolve(gold, effort=effort, model=arguments.model)),
            )
