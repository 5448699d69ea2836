"""Entities within a document: antecedents ranked over head words, as in wl-coref."""
