"""A model's description, and loading and running its components."""
