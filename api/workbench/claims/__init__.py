"""The claims flow: upload, run, findings and decisions."""
