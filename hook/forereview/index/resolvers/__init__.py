"""One resolver per language, which maps the module name in an import to a file."""
