"""How many codes each note gets: the budgets of Moros et al. (2023)."""
