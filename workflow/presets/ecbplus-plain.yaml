# ECB+ without bridges or trees, which do not pay on dev: the recipe of the package's default model.
bridges: {choice: none}
resolver: {tree: false}
reuse: [detector, scorer, joiner, parser] # the preset ecbplus trains these, with the same settings
