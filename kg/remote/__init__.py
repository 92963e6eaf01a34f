"""A store in a SPARQL 1.1 server."""
