"""Turns claim files into live claim lines. The entry points are in `reading` and `records`."""
