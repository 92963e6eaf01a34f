"""The coder that needs no training: it finds the names of codes in a note."""
