"""ICD codes from clinical notes."""
