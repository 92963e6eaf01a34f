"""Files of notes, labels and scores."""
