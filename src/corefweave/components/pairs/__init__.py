"""Scoring mention pairs across documents, and clustering them into chains."""
