"""Stored SPARQL queries, each headed by the question that it answers."""
