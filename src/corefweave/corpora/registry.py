"""The corpora and treebanks that a config can name, besides `demo` and `own`."""

from corefweave.corpora import (
    allsides,
    bbc,
    ecbmeta,
    ecbplus,
    gap,
    gum,
    gum_entities,
    gvc,
    lgl,
    litbank,
    nerel,
    redocred,
    rucoco,
    russian_treebanks,
    story_sets,
    territories,
    tne,
    wec,
    whole_articles,
    wikinews,
)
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
        nerel.CORPUS,
        tne.CORPUS,
        gum_entities.CORPUS,
        litbank.CORPUS,
        gap.CORPUS,
        redocred.CORPUS,
        wikinews.CORPUS,
        bbc.CORPUS,
        allsides.CORPUS,
        *whole_articles.CORPORA,
        lgl.CORPUS,
        *story_sets.CORPORA,
        territories.CORPUS,
        gum.CORPUS,
        russian_treebanks.RRT,
        russian_treebanks.RRG,
    )
}
