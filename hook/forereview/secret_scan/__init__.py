"""Finds secrets in text (`scanner`), and masks them (`masking`, `masker`)."""
