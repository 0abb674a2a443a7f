"""The output of `forereview history`: text, JSON and an HTML page."""
