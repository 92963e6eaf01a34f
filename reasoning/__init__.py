"""The gate, OWL reasoning, and the checking of claims."""
