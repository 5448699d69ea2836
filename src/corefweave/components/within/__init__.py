"""Coreference within a document."""
