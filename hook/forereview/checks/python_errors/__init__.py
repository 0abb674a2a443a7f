"""The python-syntax and undefined-name checks: run ruff, and discard its false positives."""
