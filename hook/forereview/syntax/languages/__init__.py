"""One module per language. Each defines a `Language`, which `syntax/registry.py` maps file suffixes to."""
