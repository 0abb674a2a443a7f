"""The `project` check, which runs the ast-grep rules of the reviewed project."""
