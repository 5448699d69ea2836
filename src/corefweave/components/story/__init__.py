"""Linking, within a story, the entities that no name has joined, and then the events."""
