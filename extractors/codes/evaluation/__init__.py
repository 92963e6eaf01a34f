"""How well scores agree with the codes that people gave."""
