"""From phrases to the terms that they name."""
