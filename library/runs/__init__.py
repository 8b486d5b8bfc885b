"""The history of runs, and the ledger of their writes."""
