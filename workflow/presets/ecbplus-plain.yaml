# The recipe of the packaged model `plain`: ECB+ without bridges or trees, which do not pay on dev,
# and with two settings that pay on raw text.
bridges: {choice: none, event: 1, shared: false}
resolver: {marked: false, int8: false, tree: false}
adapt_scorer: true
subtopics: {block_mentions: 2500}
reuse: [detector, joiner, parser] # the preset ecbplus trains these, with the same settings
