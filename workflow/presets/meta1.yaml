# The packaged ECB+ model on ECB+META1, which has no train split of its own.
corpus: {name: meta1}
reuse: [model]
