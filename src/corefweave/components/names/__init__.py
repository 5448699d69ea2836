"""Linking entities by their names, within a document and across the collection."""
