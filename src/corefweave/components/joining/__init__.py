"""Joining chains across the blocks of a story."""
