"""Phrases, titles and linear models, combined by a stacker. Scoring needs no torch."""
