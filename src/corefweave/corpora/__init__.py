"""The research corpora and their downloads."""
