"""State shared by the processes of one machine: cached results, request leases, spending and the ledger."""
