"""Finds the blocks in words that are only placed on pages, as in PDF and plain text."""
