"""One module for each group of LSP messages. Each has a `register_handlers` function."""
