"""Indicators that describe a change. None of them blocks a commit or calls a model."""
