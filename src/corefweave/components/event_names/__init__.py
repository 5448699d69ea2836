"""Events that the collection calls by a name, which are one chain in whichever story."""
