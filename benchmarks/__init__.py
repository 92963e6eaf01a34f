"""Measures benefitgraph. `python -m benchmarks --help` tells how."""
