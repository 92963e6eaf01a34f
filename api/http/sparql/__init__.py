"""The SPARQL endpoint, and the processes that run its queries."""
