# The packaged ECB+ model `bridged` on WEC-Eng. The preset wec-train trains on it.
corpus: {name: wec}
reuse: [model]
# It has no subtopics, so a mention's candidates are its nearest neighbours in a whole split.
subtopics: {distance: 1, group_documents: 2000, block_mentions: 12000}
