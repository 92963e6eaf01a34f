"""Policy documents as passages with their context."""
