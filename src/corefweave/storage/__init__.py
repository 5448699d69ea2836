"""Atomic files, digests, table schemas and progress reports."""
