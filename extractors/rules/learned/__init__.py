"""From the model's statements to drafts of rules."""
