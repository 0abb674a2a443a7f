"""The ledger: a SQLite database of every review, in the user's data directory. It is never evicted."""
