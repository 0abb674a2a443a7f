"""The `licence` check."""
