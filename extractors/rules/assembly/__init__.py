"""From mentions to rules, whichever finder gave the mentions."""
