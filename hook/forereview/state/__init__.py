"""The committed state file of decisions about findings, and the stored reviews that they refer to."""
