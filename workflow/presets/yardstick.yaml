# The package's default model on every set of the yardstick. Nothing is trained.
scopes: [news]
yardstick:
  trained: false
  names: [gap, tne, gum-entities, redocred, bbc, ecbplus, gvc, wec, nerel]
  only_fast: [nerel, bbc_names, bbc_subjects, wec_dev, ecbplus_dev_raw] # these take most of an hour at `accurate`
