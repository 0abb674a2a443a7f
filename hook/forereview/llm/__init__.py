"""Sends requests to a model, within a deadline and a budget. It knows no findings and no repositories."""
