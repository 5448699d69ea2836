"""The corpora and treebanks that a config can name, besides `demo` and `own`."""

from corefweave.corpora import ecbmeta, ecbplus, gum, gvc, rucoco, russian_treebanks, wec
from corefweave.corpora.corpus import Corpus

CORPORA: dict[str, Corpus] = {
    corpus.name: corpus
    for corpus in (
        ecbplus.CORPUS,
        gvc.CORPUS,
        wec.CORPUS,
        wec.WITH_TRAIN,
        ecbmeta.META1,
        ecbmeta.METAM,
        rucoco.CORPUS,
        gum.CORPUS,
        russian_treebanks.RRT,
        russian_treebanks.RRG,
    )
}
