"""The learned finder of mentions: a paragraph classifier and span predictor on one encoder."""
