"""The broken-import check."""
