"""Finding mentions in raw text."""
