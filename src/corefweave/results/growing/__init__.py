"""Adding a few documents to a large result, at a cost that depends on the few."""
