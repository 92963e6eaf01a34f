"""The coding flow: a note, its codes, and their review."""
