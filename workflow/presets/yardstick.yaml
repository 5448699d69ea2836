# The package's default model on every set of the yardstick. Nothing is trained.
scopes: [news]
yardstick: {trained: false}
