# The paper's method on ECB+, on a CPU, and the recipe of the packaged model `bridged`. Its values
# are those of base.yaml.
