"""Reasoning about rules: which repeat, contradict or can never apply."""
