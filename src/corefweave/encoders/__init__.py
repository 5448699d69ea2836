"""Pretrained encoders: their interface and back ends, the hub, and the cache of vectors."""
