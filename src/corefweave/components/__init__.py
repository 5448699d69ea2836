"""The steps that a model is a list of. Each adds mentions, links or attributes to a `State`."""
