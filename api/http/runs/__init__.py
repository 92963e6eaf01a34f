"""Check runs, kept as private files beside the store, and the decisions on their findings."""
