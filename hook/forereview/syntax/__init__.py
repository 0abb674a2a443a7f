"""Parse one source file with ast-grep, and extract its definitions, imports and exports."""
