"""The language server: it adapts the engine to the Language Server Protocol."""
