"""OWL in Turtle, the built-in terms and the namespaces."""
