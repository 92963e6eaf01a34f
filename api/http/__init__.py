"""The graph as a service: SPARQL and a REST API over the facade."""
