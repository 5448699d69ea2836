# The recipe of the package's default model. Its values are those of base.yaml.
scopes: [news]
