"""Checks that need no model: one module or package each, listed in `registry.py`."""
