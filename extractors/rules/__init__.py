"""Benefit rules from passages."""
