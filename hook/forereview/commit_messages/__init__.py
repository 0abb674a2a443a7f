"""A commit message, built from the change alone."""
