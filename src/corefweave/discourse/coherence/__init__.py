"""Coherence bridges between sentences of different documents (Chen, Li and Zhu 2025)."""
