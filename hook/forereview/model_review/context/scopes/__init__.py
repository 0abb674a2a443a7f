"""The names that a file can see in other files, by the rules of each language."""
