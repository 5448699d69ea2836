"""The comparisons of Chen, Li and Zhu 2025, as a grid of configs that share their stages."""
