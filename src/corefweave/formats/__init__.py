"""Corpora, file formats and downloads."""
