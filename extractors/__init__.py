"""Text in, candidates out. Nothing here writes to the store."""
