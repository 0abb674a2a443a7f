"""The `data-syntax` check."""
