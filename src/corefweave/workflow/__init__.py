"""Training and evaluation: the stages, their manifests and the experiments."""
