"""What one would use without benefitgraph."""
