# ECB+ on a CPU, and the recipe of the model in the package. Its values are those of base.yaml.
