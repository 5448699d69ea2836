# WEC-Eng in domain. Its train split has 40,000 mentions, so this is for a GPU.
corpus: {name: wec-train}
reuse: [parser]
subtopics: {distance: 1, group_documents: 2000, block_mentions: 12000} # as in wec.yaml
