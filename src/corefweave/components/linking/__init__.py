"""What every linker shares: the pair scorer, its training, and clustering."""
