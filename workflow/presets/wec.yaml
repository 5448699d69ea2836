# The packaged ECB+ model on WEC-Eng. The preset wec-train trains on it.
corpus: {name: wec}
reuse: [model]
