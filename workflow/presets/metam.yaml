# The packaged ECB+ model `bridged` on ECB+METAm, which has no train split of its own.
corpus: {name: metam}
reuse: [model]
