"""One reader for each file format. Each yields the same stream of blocks."""
