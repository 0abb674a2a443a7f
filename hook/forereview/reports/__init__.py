"""Renders a review in each output format. A report depends only on the `Review`."""
