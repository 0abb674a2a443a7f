"""Canonical forms of source text, which omit what a formatter changes."""
