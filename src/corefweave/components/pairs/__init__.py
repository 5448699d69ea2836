"""Linking mentions by the vectors of frozen encoders, as `plain` and `bridged` do."""
