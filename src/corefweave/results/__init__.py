"""Chains as people read them: typed, in tables and in files."""
