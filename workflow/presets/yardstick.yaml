# The package's default model on every set of the yardstick. Nothing is trained.
scopes: [news]
yardstick:
  trained: false
  only_fast: [bbc_names, wec_dev, ecbplus_dev_raw] # these take most of an hour at `accurate`
