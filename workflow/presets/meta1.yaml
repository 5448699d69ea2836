# The packaged ECB+ model `bridged` on ECB+META1, which has no train split of its own.
corpus: {name: meta1}
reuse: [model]
