"""Predicates that classify names, paths and values."""
