"""The self-contained page on which people read the chains."""
