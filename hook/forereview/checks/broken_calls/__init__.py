"""The broken-call check."""
