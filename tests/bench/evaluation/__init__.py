"""The evaluation benchmark: what the model review finds in labelled changes, and what it costs."""
