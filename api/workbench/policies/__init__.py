"""The flow from a document to reviewed rules."""
