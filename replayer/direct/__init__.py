"""Replay with no browser. The runner, the guard, the ledger and the proof are the usual ones; only the tabs differ."""
