"""Training a head ranker: its labels, their variants, and its teachers."""
