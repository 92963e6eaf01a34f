"""The store, and rules, terms and passages as triples."""
