"""Grouping documents by story."""
