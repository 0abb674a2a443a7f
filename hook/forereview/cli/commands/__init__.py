"""One module for each command in `cli.main.COMMANDS`, imported only when that command runs.

Each defines `add_arguments(parser)`, and `run_command(args)`, which returns the exit code.
"""
