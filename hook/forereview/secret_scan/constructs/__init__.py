"""Parsers that find the key, argument or element that governs a literal."""
