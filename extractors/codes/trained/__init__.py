"""Coders that learn from labelled notes."""
