# The recipe of the packaged model `plain`: ECB+ without bridges or trees, which do not pay on dev,
# and with two settings that pay on raw text.
bridges: {choice: none}
resolver: {tree: false}
adapt_scorer: true
subtopics: {block_mentions: 2500}
reuse: [detector, scorer, joiner, parser] # the preset ecbplus trains these, with the same settings
